import React from "react";
import type { PreviewProperty, PreviewValue, Sample as TokenSample } from "../../generated/types.ts";
import { usePanelRequest } from "../worker-client.ts";
import { Bar, Copy, formatCount, Input, Item, List, Mono, Muted, Notice, ResponsePlaceholder, Scroll } from "../components.tsx";
import { styled } from "../theming.ts";
import { createPersistentState } from "../state.ts";

const Table = styled.table(({ theme }) => ({
  width: "100%",
  // Keeps the column widths constant while the search query changes.
  tableLayout: "fixed",
  borderCollapse: "collapse",
  "th, td": { padding: "6px 15px", textAlign: "left", fontWeight: "normal", borderBottom: `1px solid ${theme.appBorderColor}` },
  "tr.group > *": { background: theme.background.app, fontWeight: theme.typography.weight.bold },
  "th > span": { display: "block", fontSize: theme.typography.size.s1, lineHeight: "16px" },
  // A theme's name can be a whole media query.
  "tr.group > th + th": { overflow: "hidden", textOverflow: "ellipsis", whiteSpace: "nowrap" },
  "th:first-of-type": { width: "32cqw" },
  // The copy button stays visible when many themes make the table scroll.
  "td:last-of-type": { position: "sticky", right: 0, width: 62, padding: "0 5px 0 0", textAlign: "right" },
  "tr:not(.group) > td:last-of-type": { background: theme.background.content },
  "@container (max-width: 640px)": { "th, td": { paddingRight: 0 }, "th:first-of-type": { width: "36cqw" } },
}));

const Cell = styled.div({ display: "flex", flexWrap: "wrap", alignItems: "center", gap: "2px 10px" });
const CHECKERBOARD = "repeating-conic-gradient(#ddd 0 25%, #fff 0 50%) 0 0 / 8px 8px";
const Preview = styled.span(({ theme }) => ({
  display: "flex",
  flexShrink: 0,
  maxWidth: "min(160px, 100%)",
  maxHeight: 64,
  overflow: "hidden",
  "> span": { flexShrink: 0, boxSizing: "border-box", whiteSpace: "pre" },
  "&.backgroundColor": { background: CHECKERBOARD, borderRadius: 4, outline: `1px solid ${theme.appBorderColor}`, "> span": { width: 40, height: 24 } },
  "&.width > span": { height: 12, borderRadius: 2, background: theme.color.secondary },
  "&.borderRadius > span": { width: 48, height: 32, border: `2px solid ${theme.color.secondary}` },
  "&.boxShadow": { padding: "10px 18px 18px", borderRadius: 4, background: "#f6f9fc", "> span": { width: 36, height: 22, borderRadius: 4, background: "#fff" } },
}));
const SAMPLE_TEXTS: Partial<Record<PreviewProperty, string>> = { fontSize: "Ag", fontWeight: "Ag", fontFamily: "Ag", font: "Ag", letterSpacing: "Agile", lineHeight: "Ag\nAg" };

function ValueCell({ property, value }: { property: PreviewProperty | null; value: PreviewValue | null }): React.JSX.Element {
  if (!value) return <Muted>Not set</Muted>;
  return (
    <Cell>
      {property && <Preview className={property} aria-hidden><span style={{ lineHeight: "normal", [property]: value.css }}>{SAMPLE_TEXTS[property]}</span></Preview>}
      <Muted><Mono>{value.text}</Mono></Muted>
    </Cell>
  );
}

function TokenRow({ token: { name, write: reference, previewProperty, values, aliases, description, deprecated, matchNote } }: { token: TokenSample }): React.JSX.Element {
  return (
    <tr>
      <th scope="row">
        <Mono>{name}</Mono>
        {aliases.length > 0 && <Muted><Mono>{aliases.map((alias) => `→ ${alias}`).join(" ")}</Mono></Muted>}
        {[matchNote, deprecated, description].map((note, index) => note && <Muted key={index}>{note}</Muted>)}
      </th>
      {values.map((value, index) => <td key={index}><ValueCell property={previewProperty} value={value} /></td>)}
      <td><Copy variant="ghost" text={reference} label={reference} /></td>
    </tr>
  );
}

const useQuery = createPersistentState("");

export function Tokens({ revision }: { revision: unknown }): React.JSX.Element {
  const [query, setQuery] = useQuery();
  const requestState = usePanelRequest({ kind: "tokens", query }, revision);
  const { response } = requestState;
  if (!response) return <ResponsePlaceholder {...requestState} />;
  const { tokens, themes, matching: matchCount, total, problems } = response;
  const tokensByGroup = Map.groupBy(tokens, ({ group }) => group);
  return (
    <>
      <Bar>
        <Input type="search" aria-label="Search tokens" placeholder="Search, or paste a color" style={{ flex: "0 1 280px" }} value={query} onChange={(event) => setQuery(event.target.value)} />
        <Muted role="status">
          {matchCount < total && `${matchCount.toLocaleString("en")} of `}{formatCount(total, "token")}
          {tokens.length < matchCount && `. The first ${tokens.length} are shown`}
          {problems.length > 0 && `. ${formatCount(problems.length, "load error")} below`}
        </Muted>
      </Bar>
      <Scroll key={query} label="Tokens">
        {total === 0 && <Notice title="No tokens were found">Import a stylesheet that sets custom properties in .storybook/preview.</Notice>}
        {total > 0 && matchCount === 0 && <Notice title="No token matches">Try a part of a name, or a color such as #1d63d8.</Notice>}
        {matchCount > 0 && (
          <Table style={{ minWidth: `calc(36cqw + ${62 + 88 * themes.length}px)` }}>
            {[...tokensByGroup].map(([group, groupTokens]) => (
              <tbody key={group}>
                <tr className="group">
                  <th scope="col">{group}</th>
                  {themes.map((theme, index) => <th key={index} scope="col" title={theme}>{themes.length > 1 ? theme : "value"}</th>)}
                  <td />
                </tr>
                {groupTokens.map((token) => <TokenRow key={token.name} token={token} />)}
              </tbody>
            ))}
          </Table>
        )}
        {problems.length > 0 && <List>{problems.map((problem) => <Item key={problem} tone="warning">Could not read {problem}</Item>)}</List>}
      </Scroll>
    </>
  );
}
