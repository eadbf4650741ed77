import React, { useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Editor, EditorOptions } from "./editor.ts";
import { getAssetUrl } from "./worker-client.ts";
import { getStatusDotStyle, ErrorNotice } from "./components.tsx";
import { getMutedColor, styled, useTheme } from "./theming.ts";

const Container = styled.div(({ theme }) => ({
  flex: 1,
  minHeight: 140,
  position: "relative",
  ".cm-editor": { position: "absolute !important" as "absolute", inset: 0, fontSize: theme.typography.size.s1 },
  ".cm-editor.cm-focused": { outline: `1px solid ${theme.color.secondary}`, outlineOffset: -1 },
  ".cm-editor .cm-scroller": { fontFamily: theme.typography.fonts.mono, lineHeight: 1.6 },
  ".cm-editor .cm-gutters": { background: "none", border: 0, color: getMutedColor(theme) },
  ".cm-editor .cm-lineNumbers": { paddingLeft: 6 },
  ".cm-editor .cm-placeholder": { color: getMutedColor(theme) },
  ".cm-editor .cm-lint-marker": { content: "normal", width: 8, height: 8, margin: "4px 2px" },
  ".cm-editor .cm-lint-marker-error": getStatusDotStyle(theme, "error"),
  ".cm-editor .cm-lint-marker-warning": getStatusDotStyle(theme, "warning"),
  ".cm-editor .cm-tooltip": {
    maxWidth: 420,
    overflow: "hidden",
    background: theme.background.content,
    border: `1px solid ${theme.appBorderColor}`,
    borderRadius: theme.appBorderRadius,
    color: theme.color.defaultText,
  },
}));

interface Props extends EditorOptions {
  code: string;
  onReady?(editor: Editor): void;
}

export function CodeEditor(props: Props): React.JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const latestProps = useRef(props);
  const [editor, setEditor] = useState<Editor>();
  const [loadFailures, setLoadFailures] = useState({ count: 0, isVisible: false });
  const { base } = useTheme();
  useLayoutEffect(() => void (latestProps.current = props));

  useEffect(() => {
    let createdEditor: Editor | undefined;
    // Browsers cache a failed import by URL, so each retry uses a different query string.
    const moduleUrl = getAssetUrl(loadFailures.count ? `editor.js?attempt=${loadFailures.count}` : "editor.js");
    void (import(moduleUrl) as Promise<typeof import("./editor.ts")>).then(
      ({ Editor: EditorClass }) => {
        if (!container.current) return;
        createdEditor = new EditorClass(container.current, latestProps.current.code, { ...latestProps.current, onChange: (code) => latestProps.current.onChange(code) });
        setEditor(createdEditor);
        latestProps.current.onReady?.(createdEditor);
      },
      () => setLoadFailures(({ count }) => ({ count, isVisible: true })),
    );
    return () => createdEditor?.destroy();
  }, [loadFailures.count]);
  useEffect(() => editor?.setTheme(base), [editor, base]);
  // A layout effect, because a keystroke could arrive before a passive effect runs and be overwritten.
  useLayoutEffect(() => editor?.setCode(props.code), [editor, props.code]);

  const retry = (): void => setLoadFailures(({ count }) => ({ count: count + 1, isVisible: false }));
  return loadFailures.isVisible ? <ErrorNotice error="the editor did not load" retry={retry} /> : <Container ref={container} />;
}
