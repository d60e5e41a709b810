// A reporter for Vitest, which also selects the files to run.
import { fileURLToPath } from "node:url";
import run from "./run.cjs";

const OUTCOMES = { pass: "passed", fail: "failed" };

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    run.openReport();
    const { config } = vitest;
    const configs = new Set([config, ...vitest.projects.map((project) => project.config)]);
    for (const each of configs) each.bail = run.plan.stopEarly ? 1 : 0;
    for (const coverage of [config.coverage, vitest.coverageProvider?.options]) delete coverage?.thresholds;
    if (run.plan.cover.length && !config.coverage.enabled) {
      const setup = fileURLToPath(new URL("vitest-setup.mjs", import.meta.url));
      for (const each of configs) each.setupFiles = [setup, ...each.setupFiles.filter((file) => file !== setup)];
    }
    if (!run.plan.files) return;
    config.passWithNoTests = true;
    config.sequence.sequencer = class extends config.sequence.sequencer {
      sort(files) {
        return super.sort(files.filter((file) => run.isSelected(file.moduleId ?? file[1])));
      }
    };
  }

  // Before Vitest 3.
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    if (this.hasReported) return;
    this.hasReported = true;
    for (const file of this.vitest.state.getFiles()) {
      const errors = file.result?.errors ?? [];
      if (errors.length) run.record(file.filepath, [], "error", describe(errors));
      recordTasks(file.filepath, file.tasks, [], errors, run.numberRepeats());
    }
    for (const error of this.vitest.state.getUnhandledErrors()) {
      if (error?.VITEST_TEST_PATH) run.record(error.VITEST_TEST_PATH, [], "error", describe([error]));
    }
  }
}

/** `inherited` are the errors of the hooks around these tasks. Vitest shows the tests that they stopped as skipped. */
function recordTasks(file, tasks, titles, inherited, number) {
  for (const task of tasks) {
    const [own, errors] = [[...titles, task.name], task.result?.errors ?? []];
    const outcome = OUTCOMES[task.result?.state];
    if (task.tasks) {
      recordTasks(file, task.tasks, own, errors.length ? errors : inherited, number);
    } else if (inherited.length && outcome !== "failed" && (task.mode === "run" || task.result)) {
      run.record(file, number(file, own), "error", describe(inherited));
    } else {
      const output = outcome === "failed" ? describe(errors) : "";
      run.record(file, number(file, own), outcome ?? "skipped", output, task.result?.duration);
    }
  }
}

function describe(errors) {
  const describeOne = (error) => {
    // `stacks` has been through the source maps, and `loc` is where a file could not be transformed.
    const place = error.loc?.line ? [{ file: error.loc.file ?? error.id, ...error.loc }] : [];
    const frames = [...place, ...(error.stacks ?? [])].map((at) => `    at ${at.file}:${at.line}:${at.column}`);
    return frames.length ? [`${error.name}: ${error.message}`, ...frames].join("\n") : run.describeError(error);
  };
  return errors.map(describeOne).join("\n");
}
