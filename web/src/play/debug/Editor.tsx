import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Annotation, EditorState, StateEffect } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";
import { sharedEnds } from "./drafts";
import { languageOf } from "./languages";

interface Props {
  path: string;
  code: string;
  /** The line to put the cursor on. */
  line?: number;
  isLocked: boolean;
  onChange: (code: string) => void;
}

const notTyped = Annotation.define<boolean>();

/** Tab is left to move the focus. Ctrl-] and Ctrl-[ indent. The line ends that `code` has are kept. */
export function Editor({ path, code, line, isLocked, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const isCrlf = code.includes("\r\n") && !/(?<!\r)\n/.test(code);
  const text = isCrlf ? code.replaceAll("\r\n", "\n") : code;
  const isMixed = text.includes("\r");
  const report = useEffectEvent((typed: string) => onChange(isCrlf ? typed.replaceAll("\n", "\r\n") : typed));
  const firstText = useEffectEvent(() => text);

  useEffect(() => {
    const editor = (view.current = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstText(),
      extensions: [
        isMixed ? EditorState.lineSeparator.of("\n") : [],
        lineNumbers(),
        highlightActiveLine(),
        history(),
        bracketMatching(),
        indentOnInput(),
        indentUnit.of(/^(\t| {4}| {2})(?=\w)/m.exec(firstText())?.[1] ?? "    "),
        syntaxHighlighting(classHighlighter),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorState.readOnly.of(isLocked),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Code", tabindex: "0" }),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((one) => one.docChanged && !one.annotation(notTyped))) report(state.doc.toString());
        }),
      ],
    }));
    languageOf(path).then(
      (language) => editor.dispatch({ effects: StateEffect.appendConfig.of(language) }),
      () => undefined, // with the server down, the code is still there to edit
    );
    return () => editor.destroy();
  }, [path, isLocked, isMixed]);

  useEffect(() => {
    const shown = view.current?.state.doc.toString() ?? text;
    if (shown === text) return;
    // Only what differs is replaced, so that the cursor and the scroll stay.
    const [from, tail] = sharedEnds(shown, text);
    const changes = { from, to: shown.length - tail, insert: text.slice(from, text.length - tail) };
    view.current?.dispatch({ changes, annotations: notTyped.of(true) });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !line || line < 1 || line > editor.state.doc.lines) return;
    const { from, to } = editor.state.doc.line(Math.trunc(line));
    editor.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }, [path, line]);

  return <div className="editor" ref={parent} />;
}
