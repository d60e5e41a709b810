/** Names for the server's types. `npm run types` makes schema.d.ts from its OpenAPI description. */
import type { components } from "./schema";

export type Schema = components["schemas"];

export type ServerInfo = Schema["ServerInfo"];
export type Limits = ServerInfo["limits"];
export type ReviewReport = Schema["ReviewReport"];
export type Finding = Schema["Finding"];
export type Hunk = Schema["Hunk"];
export type Side = Finding["side"];
export type ReviewAction = Partial<Schema["ReviewAction"]>;
export type DebugAction = Partial<Schema["DebugAction"]>;
export type RunReport = Schema["RunReport"];
