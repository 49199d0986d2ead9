import type { MigrationInterface, QueryRunner } from 'typeorm';

export class MarkTrials implements MigrationInterface {
  readonly name: string = 'MarkTrials1798902000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('alter table hub add is_trial boolean not null default false');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('alter table hub drop is_trial');
  }
}
