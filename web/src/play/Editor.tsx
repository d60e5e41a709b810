import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";

interface Props {
  code: string;
  isLocked: boolean;
  onChange: (code: string) => void;
}

/** Tab is left to move the focus. Ctrl-] and Ctrl-[ indent. */
export function Editor({ code, isLocked, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const report = useEffectEvent(onChange);

  useEffect(() => {
    const editor = (view.current = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        pythonLanguage,
        lineNumbers(),
        history(),
        bracketMatching(),
        indentOnInput(),
        indentUnit.of("    "),
        syntaxHighlighting(classHighlighter),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorState.readOnly.of(isLocked),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Code" }),
        EditorView.updateListener.of((update) => update.docChanged && report(update.state.doc.toString())),
      ],
    }));
    return () => editor.destroy();
  }, [isLocked]);

  useEffect(() => {
    const shown = view.current?.state.doc.toString();
    if (shown !== code) view.current?.dispatch({ changes: { from: 0, to: shown?.length, insert: code } });
  }, [code, isLocked]);

  return <div className="editor" ref={parent} />;
}
