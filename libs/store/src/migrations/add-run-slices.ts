import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddRunSlices implements MigrationInterface {
  readonly name: string = 'AddRunSlices1798879000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`alter table run add is_sliced boolean not null default false,
      add slices jsonb not null default '[]', add failed_slices json not null default '[]'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('alter table run drop is_sliced, drop slices, drop failed_slices');
  }
}
