CREATE TABLE `api_keys` (
	`id` text PRIMARY KEY NOT NULL,
	`digest` text NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`created_at` text NOT NULL,
	`revoked_at` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `api_keys_digest_unique` ON `api_keys` (`digest`);--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` text PRIMARY KEY NOT NULL,
	`created_at` text NOT NULL,
	`status` text NOT NULL,
	`settled` integer NOT NULL,
	`revision` integer NOT NULL,
	`view` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `jobs_by_age` ON `jobs` (`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `jobs_by_settled` ON `jobs` (`settled`);--> statement-breakpoint
CREATE TABLE `results` (
	`job` text NOT NULL,
	`position` integer NOT NULL,
	`attempt` integer NOT NULL,
	`run` integer NOT NULL,
	`grade_version` integer NOT NULL,
	`cell` integer NOT NULL,
	`scenario` text NOT NULL,
	`outcome` text NOT NULL,
	`profile` text NOT NULL,
	`fault_kinds` text NOT NULL,
	`turns` integer NOT NULL,
	`input_tokens` integer,
	`output_tokens` integer,
	`cost_usd` real,
	`row` text NOT NULL,
	`record_key` text NOT NULL,
	`record_offset` integer NOT NULL,
	`record_bytes` integer NOT NULL,
	PRIMARY KEY(`job`, `position`)
);
--> statement-breakpoint
CREATE TABLE `uploads` (
	`hash` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`kind` text NOT NULL,
	`description` text NOT NULL,
	`scenarios` integer NOT NULL,
	`pushed_at` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `uploads_by_name` ON `uploads` (`name`,`pushed_at`);