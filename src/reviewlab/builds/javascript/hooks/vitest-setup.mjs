// V8's coverage for a project with no provider. Vitest kills its workers, so each file saves its own.
import { createRequire } from "node:module";
import { afterAll } from "vitest";

const coverage = createRequire(import.meta.url)("./v8-coverage.cjs");
coverage.start();
afterAll(() => coverage.save());
