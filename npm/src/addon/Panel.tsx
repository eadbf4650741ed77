import React, { useEffect, useState } from "react";
import { Badge } from "storybook/internal/components";
import { STORY_INDEX_INVALIDATED, STORY_PREPARED } from "storybook/internal/core-events";
import { useAddonState, useArgs, useChannel, useStorybookApi, useStorybookState } from "storybook/manager-api";
import { usePanelRequest, type RequestState } from "./worker-client.ts";
import { Bar, Column, Notice, ResponsePlaceholder } from "./components.tsx";
import { getConfigText } from "./config.ts";
import { createPersistentState } from "./state.ts";
import { TabPanel, Tabs } from "./Tabs.tsx";
import { styled } from "./theming.ts";
import { AgentView } from "./views/AgentView.tsx";
import { Check } from "./views/Check.tsx";
import { Connect } from "./views/Connect.tsx";
import { Overview } from "./views/Overview.tsx";
import { Scaffold } from "./views/Scaffold.tsx";
import { Tokens } from "./views/Tokens.tsx";

export const ADDON_ID = "mcp-storybook";
export const PANEL_ID = `${ADDON_ID}/panel`;
const VIEWS = ["Agent view", "Check", "Tokens", "Scaffold", "Overview", "Connect"] as const;
type View = (typeof VIEWS)[number];

const useWasVisible = createPersistentState(false);
/** The selected view is first. */
const useVisitedViews = createPersistentState<View[]>(["Agent view"]);

const Root = styled(Column)(({ theme }) => ({
  position: "absolute",
  inset: 0,
  containerType: "inline-size",
  color: theme.color.defaultText,
  background: theme.background.content,
  fontSize: theme.typography.size.s2 - 1,
  lineHeight: "20px",
  "[tabindex]:focus-visible:not(.cm-content), input:focus-visible": { outline: `2px solid ${theme.color.secondary}`, outlineOffset: -2 },
}));

/** Shows the finding count of the story's args in the tab, because Controls and this panel are never visible together. */
export function Title(): React.JSX.Element {
  const [{ count }] = useAddonState(ADDON_ID, { count: 0 });
  return <span style={{ display: "flex", alignItems: "center", gap: 6 }}>Design system {count > 0 && <Badge compact status="negative">{count}</Badge>}</span>;
}

function useArgsCheck(id: string | undefined, revision: unknown): RequestState<"args"> {
  const api = useStorybookApi();
  const [args] = useArgs();
  // Only primitives are checked. Objects may be large or circular, so they are replaced with `{}`.
  const serializableArgs = Object.entries(args ?? {}).map(([name, value]) => [name, value instanceof Object ? {} : typeof value === "bigint" ? Number(value) : value]);
  const requestState = usePanelRequest(id && api.getCurrentStoryData()?.prepared ? { kind: "args", id, args: Object.fromEntries(serializableArgs), config: getConfigText() } : undefined, revision);
  const count = requestState.response?.diagnostics.length ?? 0;
  useEffect(() => void api.setAddonState(ADDON_ID, { count }), [api, count]);
  return requestState;
}

/** Mounts the views when the panel first becomes visible, and keeps them mounted to keep the tab's count current. */
export function Panel(): React.JSX.Element | null {
  const [api, { viewMode }] = [useStorybookApi(), useStorybookState()];
  // Storybook 10 and 11 pass `active` to every panel, so visibility is read from the API.
  const isVisible = api.getSelectedPanel() === PANEL_ID && viewMode === "story" && api.getIsPanelShown();
  const [wasVisible, setWasVisible] = useWasVisible();
  useEffect(() => void (isVisible && setWasVisible(true)), [isVisible, setWasVisible]);
  return isVisible || wasVisible ? <Views /> : null;
}

function Views(): React.JSX.Element {
  const [visitedViews, setVisitedViews] = useVisitedViews();
  const selectView = (view: View): void => setVisitedViews([...new Set([view, ...visitedViews])]);
  const [revision, setRevision] = useState(0);
  // The dev server emits these events after a source file changes.
  const incrementRevision = (): void => setRevision((previous) => previous + 1);
  useChannel({ [STORY_PREPARED]: incrementRevision, [STORY_INDEX_INVALIDATED]: incrementRevision });
  const entry = useStorybookApi().getCurrentStoryData();
  const id = entry?.type === "story" && !entry.refId ? entry.id : undefined;
  const story = usePanelRequest(id ? { kind: "story", id } : undefined, revision);
  const args = useArgsCheck(id, story.response);
  const [selected = "Agent view"] = visitedViews;

  const views: Record<View, React.JSX.Element> = {
    "Agent view": id ? <StoryAgentView story={story} /> : <Notice title="No story of this Storybook is selected">For a story of a composed Storybook, open the panel in that Storybook.</Notice>,
    Check: <Check story={story} args={args} />,
    Tokens: <Tokens revision={story.response} />,
    Scaffold: <Scaffold />,
    // It loads every component, so it is mounted only while it is selected.
    Overview: selected === "Overview" ? <Overview revision={revision} onSelectStory={() => selectView("Agent view")} /> : <></>,
    Connect: <Connect />,
  };
  return (
    <Root data-testid="design-system">
      <Bar>
        <Tabs label="Design system" names={VIEWS} selected={selected} onSelect={selectView} />
      </Bar>
      {VIEWS.filter((view) => visitedViews.includes(view)).map((view) => (
        <TabPanel key={view} name={view} hidden={view !== selected}>{views[view]}</TabPanel>
      ))}
    </Root>
  );
}

function StoryAgentView({ story }: { story: RequestState<"story"> }): React.JSX.Element {
  return story.response && story.isCurrent ? <AgentView story={story.response} /> : <ResponsePlaceholder retry={story.retry} error={story.isCurrent ? story.error : undefined} />;
}
