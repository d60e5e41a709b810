/** A browser's `File` cannot be read once it changes on disk. So a form holds copies, and reads them again to send. */
import { ApiError } from "../api/client";
import type { Limits } from "../api/types";

/** A file that the user gave, and how to open it as it now is. */
export interface Given {
  name: string;
  open: () => Promise<File>;
}

const sources = new WeakMap<File, Given>();

export const chosen = (file: File): Given => ({ name: file.name, open: async () => file });

/** Only a dropped file has an entry, which can be opened again after an edit. */
export function dropped({ items }: DataTransfer): Given[] {
  return [...items].flatMap((item) => {
    const [file, entry] = [item.getAsFile(), item.webkitGetAsEntry() as FileSystemFileEntry | null];
    if (!file) return [];
    if (!entry?.isFile) return chosen(file);
    return { name: file.name, open: () => new Promise<File>((resolve) => entry.file(resolve, () => resolve(file))) };
  });
}

export function checkSize(file: File, limits: Limits) {
  const most = /\.(diff|patch)(\.gz)?$/i.test(file.name) ? limits.diff_bytes : limits.file_bytes;
  if (file.size <= most) return file;
  const remedy = "Go on without it, or send a smaller diff.";
  throw new ApiError(`${file.name} is larger than the limit of ${most / 1e6} MB`, remedy, 413);
}

async function copyOf(file: File, source: Given) {
  const copy = new File([await file.arrayBuffer()], file.name, { lastModified: file.lastModified });
  sources.set(copy, source);
  return copy;
}

export async function copy(source: Given, limits: Limits) {
  return copyOf(checkSize(await source.open(), limits), source).catch(() => {
    throw new ApiError(`${source.name} cannot be read`, "If it is a folder, give the files in it.");
  });
}

/** Copies that a reload has restored have no source, and stay as they are. */
export function reread(files: File[]) {
  return Promise.all(
    files.map(async (file) => {
      const source = sources.get(file);
      if (!source) return file;
      return copyOf(await source.open(), source).catch(() => {
        sources.delete(file);
        const remedy = "Add it again to use it as it is now. If you go on without, the earlier version is used.";
        throw new ApiError(`${file.name} has changed or moved since you added it`, remedy, 400);
      });
    }),
  );
}
