/** An upload's files stay in the browser too, so that its episodes can go on when the server's copy has expired. */
import { call } from "../api/client";
import type { Schema, ServerInfo } from "../api/types";
import { read, write } from "../storage/store";
import { formOf, type Draft } from "../ui/ChangeFields";

const filesKey = (taskId: string) => `play/upload/${taskId}`;
const successorKey = (taskId: string) => `play/successor/${taskId}`;
const routeOf = (taskId: string) => `/api/upload/${encodeURIComponent(taskId)}`;

export const isUpload = (taskId: string) => /^upload_\d{8}_/.test(taskId);

/** The id by which the server knows a task today. */
export function servedId(taskId: string): string {
  const successor = read<string>(successorKey(taskId));
  return successor ? servedId(successor) : taskId;
}

export async function upload(draft: Draft, server: ServerInfo) {
  const body = formOf(draft, server.limits);
  const { task_id } = await call<Schema["UploadResponse"]>("/api/upload", { method: "POST", body });
  write(filesKey(task_id), draft);
  return task_id;
}

/** Says whether this browser had the files. */
export async function uploadAgain(taskId: string, server: ServerInfo) {
  const draft = read<Draft>(filesKey(taskId));
  if (!draft) return false;
  write(successorKey(taskId), await upload(draft, server));
  write(filesKey(taskId), undefined);
  return true;
}

/** Returns what undoes it. */
export async function deleteUpload(taskId: string, server: ServerInfo) {
  await call(`${routeOf(taskId)}?undoable=true`, { method: "DELETE" });
  const draft = read<Draft>(filesKey(taskId));
  write(filesKey(taskId), undefined);
  return async () => {
    write(filesKey(taskId), draft);
    await call(`${routeOf(taskId)}/restore`, { method: "POST" }).catch(async (error) => {
      if (!(await uploadAgain(taskId, server))) throw error;
    });
  };
}
