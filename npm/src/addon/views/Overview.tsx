import React from "react";
import { useStorybookApi } from "storybook/manager-api";
import type { OverviewRow } from "../../generated/types.ts";
import { Bar, formatCount, Muted, Notice, ResponsePlaceholder, Scroll } from "../components.tsx";
import { createPersistentState } from "../state.ts";
import { styled } from "../theming.ts";
import { usePanelRequest } from "../worker-client.ts";

const Table = styled.table(({ theme }) => ({
  width: "100%",
  borderCollapse: "collapse",
  "th, td": { padding: "6px 15px", textAlign: "left", verticalAlign: "top", fontWeight: "normal", borderBottom: `1px solid ${theme.appBorderColor}` },
  "thead th": { position: "sticky", top: 0, background: theme.background.app, fontWeight: theme.typography.weight.bold, whiteSpace: "nowrap" },
  "tr > :last-child": { textAlign: "right", fontVariantNumeric: "tabular-nums" },
  "tbody th": { overflowWrap: "anywhere", minWidth: 150 },
  "@container (max-width: 640px)": { "tr > * + *": { paddingLeft: 0 } },
  "button, a": { padding: 0, border: 0, background: "none", color: "inherit", font: "inherit", cursor: "pointer" },
}));

/** Each column's comparison, in the order of its first click. */
const COMPARISONS = {
  Component: (left, right) => left.title.localeCompare(right.title),
  Gaps: (left, right) => right.gaps.length - left.gaps.length,
  Characters: (left, right) => (right.characters ?? 0) - (left.characters ?? 0),
} satisfies Record<string, (left: OverviewRow, right: OverviewRow) => number>;
type Column = keyof typeof COMPARISONS;

const useSorting = createPersistentState<{ column: Column; isReversed: boolean }>({ column: "Gaps", isReversed: false });

function ColumnHeader({ column }: { column: Column }): React.JSX.Element {
  const [sorting, setSorting] = useSorting();
  const isSorted = sorting.column === column;
  const isAscending = (column === "Component") !== sorting.isReversed;
  return (
    <th scope="col" aria-sort={isSorted ? (isAscending ? "ascending" : "descending") : undefined}>
      <button type="button" onClick={() => setSorting({ column, isReversed: isSorted && !sorting.isReversed })}>
        {column}{isSorted && <span aria-hidden>{isAscending ? " ↑" : " ↓"}</span>}
      </button>
    </th>
  );
}

/** Wraps after a slash, and not within a name. */
function StoryTitle({ title }: { title: string }): React.JSX.Element {
  return <>{title.split(/(?<=\/)/).map((segment, index) => <React.Fragment key={index}>{segment}<wbr /></React.Fragment>)}</>;
}

export function Overview({ revision, onSelectStory }: { revision: number; onSelectStory(): void }): React.JSX.Element {
  const api = useStorybookApi();
  const [{ column, isReversed }] = useSorting();
  const requestState = usePanelRequest({ kind: "overview" }, revision);
  if (!requestState.response) return <ResponsePlaceholder {...requestState} />;
  const rows = requestState.response.rows.toSorted((left, right) => COMPARISONS[column](left, right) * (isReversed ? -1 : 1));
  if (rows.length === 0) return <Notice title="No component has a story" />;
  const selectStory = (event: React.MouseEvent, storyId: string): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    api.selectStory(storyId);
    onSelectStory();
  };
  return (
    <>
      <Bar>
        <Muted role="status">{formatCount(rows.length, "component")}, {rows.filter(({ gaps }) => gaps.length > 0).length} with gaps. Characters are those of the lean response.</Muted>
      </Bar>
      <Scroll label="Components">
        <Table>
          <thead><tr>{(Object.keys(COMPARISONS) as Column[]).map((name) => <ColumnHeader key={name} column={name} />)}</tr></thead>
          <tbody>
            {rows.map(({ title, storyId, gaps, characters }) => (
              <tr key={title}>
                <th scope="row"><a href={`?path=/story/${encodeURIComponent(storyId)}`} onClick={(event) => selectStory(event, storyId)}><StoryTitle title={title} /></a></th>
                <td>{gaps.length}{gaps.length > 0 && <Muted>: {gaps.join("; ")}</Muted>}</td>
                <td>{characters?.toLocaleString("en") ?? "Failed"}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      </Scroll>
    </>
  );
}
