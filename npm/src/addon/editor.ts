// The CodeMirror editor. This module is loaded lazily, by the first view that needs it.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { css } from "@codemirror/lang-css";
import { tsxLanguage } from "@codemirror/lang-javascript";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { CodeReport, EditorFix, Span } from "../generated/types.ts";

export interface EditorOptions {
  label: string;
  placeholderText: string;
  onChange(code: string): void;
}

/** Colors of keywords, names, strings, attributes and comments. Each has a 4.5:1 contrast ratio on the theme's background. */
const COLORS = {
  light: ["#a61e7a", "#0b5cad", "#116329", "#8a4600", "#5c6570"],
  dark: ["#ff9ad5", "#79c0ff", "#8ddb8c", "#ffc680", "#a4adb6"],
};

function createThemeExtension(base: "light" | "dark"): Extension {
  const tagGroups = [
    tags.keyword,
    [tags.tagName, tags.typeName, tags.className, tags.number, tags.color],
    tags.string,
    [tags.attributeName, tags.propertyName],
    tags.comment,
  ];
  const style = HighlightStyle.define(tagGroups.map((tag, index) => ({ tag, color: COLORS[base][index] })));
  return [syntaxHighlighting(style), EditorView.darkTheme.of(base === "dark")];
}

export class Editor {
  readonly #view: EditorView;
  readonly #language = new Compartment();
  readonly #theme = new Compartment();
  readonly #history = new Compartment();
  #isStylesheet = false;
  /** Whether the user has changed the document since `setCode` last replaced it. */
  #isEdited = false;

  constructor(parent: HTMLElement, code: string, { label, placeholderText, onChange }: EditorOptions) {
    const extensions = [
      lineNumbers(),
      lintGutter(),
      this.#history.of(history()),
      // Tab is not bound, so that it moves focus out of the editor.
      keymap.of([...defaultKeymap, ...historyKeymap]),
      placeholder(placeholderText),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      // Outside form fields, Storybook handles single keys as shortcuts.
      EditorView.domEventHandlers({ keydown: (event) => event.stopPropagation() }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        this.#isEdited = true;
        onChange(update.state.doc.toString());
      }),
      this.#language.of(tsxLanguage),
      this.#theme.of([]),
    ];
    this.#view = new EditorView({ parent, doc: code, extensions });
  }

  setCode(code: string): void {
    const { doc } = this.#view.state;
    if (doc.toString() === code) return;
    // Undo restores the user's code after a reset, and nothing from an earlier story. Removing the extension clears the history.
    const effects = this.#isEdited ? [] : this.#history.reconfigure([]);
    this.#view.dispatch({ changes: { from: 0, to: doc.length, insert: code }, effects });
    this.#view.dispatch({ effects: this.#history.reconfigure(history()) });
    this.#isEdited = false;
  }

  setTheme(base: "light" | "dark"): void {
    this.#view.dispatch({ effects: this.#theme.reconfigure(createThemeExtension(base)) });
  }

  showFindings({ findings, isStylesheet }: CodeReport): void {
    const diagnostics = findings.map(({ span, diagnostic: { severity, message } }) => ({ ...span, severity, message }));
    const language = isStylesheet === this.#isStylesheet ? [] : this.#language.reconfigure(isStylesheet ? css() : tsxLanguage);
    this.#isStylesheet = isStylesheet;
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics), { effects: language });
  }

  selectSpan({ from, to }: Span): void {
    this.#view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.#view.focus();
  }

  applyFix({ edit, importEdit }: EditorFix): void {
    const edits = importEdit ? [importEdit, edit] : [edit];
    this.#view.dispatch({ changes: edits.map(({ span, insert }) => ({ from: span.from, to: span.to, insert })), userEvent: "input" });
    const cursor = edit.span.from + edit.insert.length + (importEdit?.insert.length ?? 0);
    this.selectSpan({ from: cursor, to: cursor });
  }

  destroy(): void {
    this.#view.destroy();
  }
}
