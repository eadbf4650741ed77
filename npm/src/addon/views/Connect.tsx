import React from "react";
import { getStorybookUrl, usePanelRequest } from "../worker-client.ts";
import { Bar, Copy, Heading, Mono, Muted, ResponsePlaceholder, Pre, Row, Scroll, Spacer } from "../components.tsx";
import { TabPanel, Tabs } from "../Tabs.tsx";
import { styled } from "../theming.ts";
import { createPersistentState } from "../state.ts";

const Steps = styled.div(({ theme }) => ({
  display: "grid",
  gap: 8,
  maxWidth: 800,
  padding: "10px 15px",
  button: { flexShrink: 0 },
  pre: { background: theme.background.app, border: `1px solid ${theme.appBorderColor}`, borderRadius: theme.appBorderRadius },
}));

const useSelectedClient = createPersistentState("");

export function Connect(): React.JSX.Element {
  const requestState = usePanelRequest({ kind: "connect", url: getStorybookUrl().href });
  const [selectedClient, setSelectedClient] = useSelectedClient();
  const setups = requestState.response?.setups ?? [];
  const setup = setups.find(({ client }) => client === selectedClient) ?? setups[0];
  if (!setup) return <ResponsePlaceholder {...requestState} />;
  return (
    <>
      <Bar>
        <Tabs label="Client" names={setups.map(({ client }) => client)} selected={setup.client} onSelect={setSelectedClient} />
      </Bar>
      <TabPanel name={setup.client}>
        <Scroll label="The config">
          <Steps>
            <Row style={{ flexWrap: "nowrap" }}><Heading>{setup.location}</Heading><Spacer /><Copy text={setup.text} label="the config" /></Row>
            <Pre>{setup.text}</Pre>
            <Muted>The command is in this addon's package, <Mono>mcp-storybook-rs</Mono>. In another project, first install the same package as a dev dependency. If the Storybook requires authentication, also set <Mono>STORYBOOK_AUTH_TYPE</Mono> and the credentials.</Muted>
          </Steps>
        </Scroll>
      </TabPanel>
    </>
  );
}
