import { useLayoutEffect, useRef, useState } from "react";
import { ApiError } from "../api/client";
import type { Limits } from "../api/types";
import { copy, type Given } from "./droppedFiles";
import { offerUndo } from "./Undo";

const without = (files: File[], { name }: File) => files.filter((other) => other.name !== name);

let adding: Promise<unknown> = Promise.resolve();

/** Ends when every file that has been given is in its list. */
export const whenFilesAdded = () => adding;

/** Adds to and removes from a list of files, in which a name stands once. */
export function useFileList(files: File[], onChange: (files: File[]) => void, limits: Limits) {
  const [error, setError] = useState<ApiError>();
  // Reading a file and undoing both end later, when the form may have changed.
  const latest = useRef({ files, onChange });
  useLayoutEffect(() => void (latest.current = { files, onChange }));

  const putBack = (earlier: File[]) => () =>
    latest.current.onChange([...earlier.reduce(without, latest.current.files), ...earlier]);

  async function copyIn(given: Given[]) {
    const outcomes = await Promise.allSettled(given.map((source) => copy(source, limits)));
    const refusals = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? ApiError.of(outcome.reason) : []));
    const before = latest.current.files;
    let after = before;
    for (const file of outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []))) {
      const others = without(after, file);
      if (others.length < limits.files) after = [...others, file];
      else
        refusals.push(
          new ApiError(
            `${file.name} is over the limit of ${limits.files} files`,
            "For more, send one diff of them all.",
          ),
        );
    }
    const replaced = before.filter((file) => !after.includes(file));
    if (replaced.length) offerUndo(`Replaced ${replaced.map(({ name }) => name).join(", ")}`, putBack(replaced));
    setError(refusals[0] && new ApiError(refusals.map(({ message }) => message).join("; "), refusals[0].remedy));
    latest.current.onChange(after);
  }

  function add(given: Given[]) {
    adding = adding.then(() => copyIn(given)).catch((failure) => setError(ApiError.of(failure)));
  }

  function remove(file: File) {
    setError(undefined);
    onChange(without(files, file));
    offerUndo(`Removed ${file.name}`, putBack([file]));
  }

  return { add, remove, error };
}
