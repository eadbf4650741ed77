import React from "react";
import { CodeEditor } from "../CodeEditor.tsx";
import { usePanelRequest } from "../worker-client.ts";
import { Bar, Column, Copy, formatCount, Heading, Input, Item, List, Muted, Notice, InlineMarkdown, capitalize, Pre, Scroll, Spacer, Split } from "../components.tsx";
import { createPersistentState } from "../state.ts";

const useCode = createPersistentState("");
const useName = createPersistentState("");

export function Scaffold(): React.JSX.Element {
  const [code, setCode] = useCode();
  const [name, setName] = useName();
  const { response, error } = usePanelRequest(code.trim() ? { kind: "scaffold", code, name } : undefined);
  return (
    <Split>
      <Column>
        <Bar>
          <Heading>Component</Heading>
          <Spacer />
          <Input aria-label="The component's name" placeholder="Name, if not the first" style={{ flex: "0 1 200px" }} value={name} onChange={(event) => setName(event.target.value)} />
        </Bar>
        <CodeEditor label="The component's source" placeholderText="Paste a component's file" code={code} onChange={setCode} />
      </Column>
      <Column>
        <Bar>
          <Heading>{response?.filename ?? "Story file"}</Heading>
          {response && response.warnings.length > 0 && <Muted>{formatCount(response.warnings.length, "warning")} below</Muted>}
          <Spacer />
          {response && <Copy text={response.content} label="the story file" />}
        </Bar>
        {response && (
          <Scroll label="The story file">
            <Pre>{response.content}</Pre>
            {response.warnings.length > 0 && <List aria-label="Warnings">{response.warnings.map((warning) => <Item key={warning} tone="warning"><InlineMarkdown text={warning} /></Item>)}</List>}
          </Scroll>
        )}
        {error && <Notice title="No story yet">{capitalize(error)}</Notice>}
        {!response && !error && <Notice title={code.trim() ? "Writing the story…" : "Paste a component"}>Its story file follows this Storybook's style. For a Vue or Svelte file, also enter its name.</Notice>}
      </Column>
    </Split>
  );
}
