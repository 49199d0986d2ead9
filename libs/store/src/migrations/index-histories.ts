import type { MigrationInterface, QueryRunner } from 'typeorm';

// One config's changes, and the log's errors, are few among all, and were found by reading all.
export class IndexHistories implements MigrationInterface {
  readonly name: string = 'IndexHistories1798890900000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`create index config_change_id on config_change (id, key);
      create index log_entry_error on log_entry (id) where kind = 'error'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop index config_change_id, log_entry_error');
  }
}
