import type { Extension } from "@codemirror/state";

/** Each grammar is a file of its own, fetched when first needed. */
export async function languageOf(path: string): Promise<Extension> {
  if (/\.pyi?$/.test(path)) return (await import("@codemirror/lang-python")).pythonLanguage;
  if (path.endsWith(".java")) return (await import("@codemirror/lang-java")).javaLanguage;
  if (path.endsWith(".go")) return (await import("@codemirror/lang-go")).goLanguage;
  if (!/\.[cm]?[jt]sx?$/.test(path)) return [];
  const { jsxLanguage, tsxLanguage, typescriptLanguage } = await import("@codemirror/lang-javascript");
  return path.endsWith(".tsx") ? tsxLanguage : path.endsWith("ts") ? typescriptLanguage : jsxLanguage;
}
