import React from "react";
import type { PanelResponseOf } from "../worker-client.ts";
import { Bar, Column, Copy, formatCount, Heading, Item, List, Mono, Muted, InlineMarkdown, Row, Scroll, Split, Text } from "../components.tsx";
import { TabPanel, Tabs } from "../Tabs.tsx";
import { styled } from "../theming.ts";
import { createPersistentState } from "../state.ts";

const Size = styled(Muted)({ flex: 1, textAlign: "right", whiteSpace: "nowrap", code: { marginRight: 10 }, "@container (max-width: 940px)": { code: { display: "none" } } });

const useToolSetIndex = createPersistentState(0);

export function AgentView({ story: { name, responses: toolResponses, gaps } }: { story: PanelResponseOf<"story"> }): React.JSX.Element {
  const names = toolResponses.map(({ set }) => `${set === "lean" ? "Lean" : "Full"} tools`);
  const [index, setIndex] = useToolSetIndex();
  const { tool = "", text = "", characters = 0 } = toolResponses[index] ?? {};
  return (
    <Split>
      <Column>
        <Bar>
          <Tabs label="Tool set" names={names} selected={names[index] ?? ""} onSelect={(selectedName) => setIndex(names.indexOf(selectedName))} />
          <Size><Mono>{tool}</Mono>{formatCount(characters, "character")}</Size>
          <Copy text={text} label="the response" />
        </Bar>
        <TabPanel name={tool}><Text label={`Tool response for ${name}`} text={text} /></TabPanel>
      </Column>
      <Column>
        <Bar><Heading>Missing or misleading</Heading><Muted>{formatCount(gaps.length, "gap")}</Muted></Bar>
        <Scroll label="Gaps">
          <List>
            {gaps.length === 0 && <Item tone="fine">Agents get a description of {name}, its import line and a type for each prop.</Item>}
            {gaps.map(({ title, subjects, remedy }) => (
              <Item key={title} tone="warning">
                <strong>{title}</strong>
                {subjects.length > 0 && <Row><Mono>{subjects.join(", ")}</Mono></Row>}
                <Muted><InlineMarkdown text={remedy} /></Muted>
              </Item>
            ))}
          </List>
        </Scroll>
      </Column>
    </Split>
  );
}
