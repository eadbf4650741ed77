import React, { memo, useCallback, useLayoutEffect, useRef, useState } from "react";
import type { EditorFinding } from "../../generated/types.ts";
import { CodeEditor } from "../CodeEditor.tsx";
import { Action, Bar, Column, Copy, formatCount, Heading, Item, List, Muted, ResponsePlaceholder, InlineMarkdown, Row, Scroll, capitalize, Spacer, Split } from "../components.tsx";
import { getConfigText } from "../config.ts";
import type { Editor } from "../editor.ts";
import { usePanelRequest, type RequestState } from "../worker-client.ts";
import { createPersistentState } from "../state.ts";

const useUserCode = createPersistentState<string | undefined>(undefined);

export function Check({ story, args }: { story: RequestState<"story">; args: RequestState<"args"> }): React.JSX.Element {
  // The editor normalizes line endings.
  const example = story.response?.example.replaceAll(/\r\n?/g, "\n") ?? "";
  // Code that the user entered is preserved when the story changes.
  const [userCode, setUserCode] = useUserCode();
  const [editor, setEditor] = useState<Editor>();
  const code = userCode ?? example;
  const request = usePanelRequest({ kind: "check", code, config: getConfigText() }, story.response);
  const { response: report, isCurrent } = request;
  const argsFindingCount = args.response?.diagnostics.length ?? 0;
  // Undefined while the findings belong to an earlier version of the code.
  const current = useRef<{ editor: Editor; findings: EditorFinding[] }>(undefined);
  useLayoutEffect(() => {
    current.current = report && isCurrent && editor ? { editor, findings: report.findings } : undefined;
    if (report) current.current?.editor.showFindings(report);
  }, [report, isCurrent, editor]);
  const activateFinding = useCallback((findingIndex: number, fixIndex = -1) => {
    const finding = current.current?.findings[findingIndex];
    const fix = finding?.fixes[fixIndex];
    if (fix) current.current?.editor.applyFix(fix);
    else if (finding) current.current?.editor.selectSpan(finding.span);
  }, []);

  return (
    <Split>
      <Column>
        <Bar>
          <Heading>{userCode === undefined ? "This story's example" : "Your code"}</Heading>
          <Spacer />
          {userCode !== undefined && <Action onClick={() => setUserCode(undefined)}>Reset to the example</Action>}
          <Copy text={code} label="the code" />
        </Bar>
        <CodeEditor label="Code to check" placeholderText="Paste JSX or CSS" code={code} onChange={(newCode) => setUserCode(newCode === example ? undefined : newCode)} onReady={setEditor} />
      </Column>
      <Column>
        <Bar role="status"><Heading>{report ? formatCount(report.total + argsFindingCount, "finding") : "Findings"}</Heading></Bar>
        <Scroll label="Findings">
          {argsFindingCount > 0 && <ArgsFindings {...args} />}
          {report ? (
            <List aria-label="Findings in the code">
              {report.total === 0 && report.unchecked.length === 0 && <Item tone="fine">{code.trim() ? "Nothing is wrong in the code." : "There is no code yet."}</Item>}
              {report.findings.map((finding, index) => <Finding key={index} finding={finding} index={index} onActivate={activateFinding} />)}
              {report.findings.length < report.total && <li><Muted>The first {report.findings.length} are shown.</Muted></li>}
              {report.unchecked.map((message) => <li key={message}><Muted>{message}.</Muted></li>)}
            </List>
          ) : <ResponsePlaceholder {...request} />}
          {report && argsFindingCount === 0 && <ArgsFindings {...args} />}
        </Scroll>
      </Column>
    </Split>
  );
}

interface FindingProps {
  finding: EditorFinding;
  index: number;
  onActivate(findingIndex: number, fixIndex?: number): void;
}

/** Ignores the second click of a double click, which can land on the next finding's button. */
function FixButton({ replacement, onApply }: { replacement: string; onApply(): void }): React.JSX.Element {
  return <Action onClick={({ detail: clickCount }) => clickCount <= 1 && onApply()}>{replacement ? `Use ${replacement}` : "Remove"}</Action>;
}

const getRenderKey = ({ finding: { diagnostic, line, fixes } }: FindingProps): string => JSON.stringify([diagnostic, line, fixes.map(({ replacement }) => replacement)]);

/** Memoized, because Storybook's buttons are slow to render and most keystrokes only shift a finding's offsets. */
const Finding = memo(
  ({ finding: { diagnostic, line, fixes }, index, onActivate }: FindingProps) => (
    <Item tone={diagnostic.severity} aside={<Action variant="ghost" onClick={() => onActivate(index)}>Line {line}</Action>}>
      <InlineMarkdown text={diagnostic.message} />
      {fixes.length > 0 && <Row>{fixes.map(({ replacement }, fixIndex) => <FixButton key={replacement} replacement={replacement} onApply={() => onActivate(index, fixIndex)} />)}</Row>}
    </Item>
  ),
  (previous, next) => getRenderKey(previous) === getRenderKey(next),
);

function ArgsFindings({ response: report, error }: RequestState<"args">): React.JSX.Element | null {
  if (!report && !error) return null;
  return (
    <List aria-label="Findings in the story's args">
      {error && <Item tone="warning">The story's args were not checked. {capitalize(error)}</Item>}
      {report?.diagnostics.length === 0 && report.unchecked.length === 0 && <Item tone="fine">Nothing is wrong in the story's current args.</Item>}
      {report?.diagnostics.map(({ severity, message }) => <Item key={message} tone={severity}><strong>In the story's args</strong><InlineMarkdown text={message} /></Item>)}
      {report?.unchecked.map((message) => <li key={message}><Muted>In the story's args, {message}.</Muted></li>)}
    </List>
  );
}
