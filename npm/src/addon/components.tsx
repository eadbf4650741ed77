// React components and formatting helpers shared by the views.
import React, { useEffect, useState, type ReactNode } from "react";
import { Button } from "storybook/internal/components";
import { getMutedColor, styled, useTheme, type Theme } from "./theming.ts";

const COPY_STATUS_DURATION_MS = 1500;

/** Two columns, or two rows if the container is at most 640px wide. */
export const Split = styled.div(({ theme }) => ({
  display: "grid",
  gridTemplateColumns: "minmax(0, 5fr) minmax(0, 4fr)",
  height: "100%",
  "> :nth-of-type(2)": { borderLeft: `1px solid ${theme.appBorderColor}` },
  "@container (max-width: 640px)": {
    gridTemplateColumns: "minmax(0, 1fr)",
    gridTemplateRows: "minmax(0, 3fr) minmax(0, 2fr)",
    "> :nth-of-type(2)": { borderLeft: 0, borderTop: `1px solid ${theme.appBorderColor}` },
  },
}));

export const Column = styled.div({ display: "flex", flexDirection: "column", minHeight: 0, minWidth: 0, height: "100%" });

export const Bar = styled.div(({ theme }) => ({
  display: "flex",
  flexWrap: "wrap",
  alignItems: "center",
  gap: "4px 8px",
  minHeight: 40,
  boxSizing: "border-box",
  padding: "5px 15px",
  borderBottom: `1px solid ${theme.appBorderColor}`,
  flexShrink: 0,
}));

export const Heading = styled.h3(({ theme }) => ({ margin: 0, fontSize: "inherit", fontWeight: theme.typography.weight.bold }));
export const Muted = styled.span(({ theme }) => ({ color: getMutedColor(theme) }));
export const Spacer = styled.span({ flex: 1 });
export const Mono = styled.code(({ theme }) => ({ fontFamily: theme.typography.fonts.mono, fontSize: theme.typography.size.s1, overflowWrap: "anywhere" }));

/** Renders the backtick-delimited spans of `text` as code. */
export function InlineMarkdown({ text }: { text: string }): React.JSX.Element {
  return <span>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <Mono key={index}>{part}</Mono> : part))}</span>;
}

export const Input = styled.input(({ theme }) => ({
  height: 28,
  boxSizing: "border-box",
  padding: "0 10px",
  font: "inherit",
  color: theme.input.color,
  background: theme.input.background,
  border: `1px solid ${theme.input.border}`,
  borderRadius: theme.input.borderRadius,
  "::placeholder": { color: getMutedColor(theme) },
}));

export const List = styled.ul(({ theme }) => ({
  margin: 0,
  padding: 0,
  listStyle: "none",
  "> li": { display: "flex", gap: 10, padding: "10px 15px", borderBottom: `1px solid ${theme.appBorderColor}`, overflowWrap: "anywhere" },
  "> li > div": { display: "grid", gap: 4, flex: 1, minWidth: 0 },
  "> li > button": { flexShrink: 0, margin: "-4px -8px -4px 0" },
}));

export const Row = styled.div({ display: "flex", flexWrap: "wrap", alignItems: "center", gap: 6 });

type Tone = "error" | "warning" | "fine";

export const getStatusDotStyle = (theme: Theme, tone: Tone): Record<string, string | number> => ({
  borderRadius: tone === "warning" ? 1 : 4,
  rotate: "45deg",
  background: { error: theme.color.negative, warning: theme.color.gold, fine: theme.color.positive }[tone],
});

const Dot = styled.span<{ tone: Tone }>(({ theme, tone }) => ({ flexShrink: 0, width: 8, height: 8, marginTop: 6, ...getStatusDotStyle(theme, tone) }));

export function Item({ tone, aside, children }: { tone: Tone; aside?: ReactNode; children: ReactNode }): React.JSX.Element {
  return (
    <li>
      <Dot tone={tone} role="img" aria-label={tone} />
      <div>{children}</div>
      {aside}
    </li>
  );
}

const ScrollContainer = styled.div({ flex: 1, minHeight: 0, overflow: "auto" });

export function Scroll({ label, children }: { label: string; children: ReactNode }): React.JSX.Element {
  return <ScrollContainer role="group" aria-label={label} tabIndex={0}>{children}</ScrollContainer>;
}

export const Pre = styled.pre(({ theme }) => ({
  margin: 0,
  padding: "10px 15px",
  font: `${theme.typography.size.s1}px/1.6 ${theme.typography.fonts.mono}`,
  whiteSpace: "pre-wrap",
  textIndent: "2ch hanging each-line",
  overflowWrap: "anywhere",
}));

export function Text({ label, text }: { label: string; text: string }): React.JSX.Element {
  return <Scroll label={label}><Pre>{text}</Pre></Scroll>;
}

interface ActionProps extends React.ButtonHTMLAttributes<HTMLButtonElement> {
  variant?: "outline" | "ghost";
}

/** Sets both `ariaLabel` and `aria-label`, because Storybook 9's `Button` has no `ariaLabel` prop. */
export function Action({ "aria-label": label, ...props }: ActionProps): React.JSX.Element {
  // Storybook's default color for ghost buttons has insufficient contrast.
  const color = getMutedColor(useTheme());
  return <Button ariaLabel={label ?? false} aria-label={label} style={props.variant === "ghost" ? { color } : undefined} {...props} />;
}

/** Falls back to `execCommand`, because `navigator.clipboard` exists only in secure contexts. */
async function copyToClipboard(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const setClipboardData = (event: ClipboardEvent): void => (event.clipboardData?.setData("text/plain", text), event.preventDefault());
  document.addEventListener("copy", setClipboardData, { once: true });
  if (!document.execCommand("copy")) throw new Error("the browser rejected the copy command");
}

export function Copy({ text, label, variant }: { text: string; label: string } & ActionProps): React.JSX.Element {
  const [status, setStatus] = useState<{ copiedText: string; message: string }>();
  useEffect(() => {
    const timer = status ? setTimeout(setStatus, COPY_STATUS_DURATION_MS, undefined) : undefined;
    return () => clearTimeout(timer);
  }, [status]);
  const statusText = status?.copiedText === text ? status.message : undefined;
  const showStatus = (message: string): void => setStatus({ copiedText: text, message });
  const onClick = (): void => void copyToClipboard(text).then(() => showStatus("Copied"), () => showStatus("Not copied"));
  return <Action variant={variant} aria-label={`${statusText ?? "Copy"} ${label}`} onClick={onClick}>{statusText ?? "Copy"}</Action>;
}

const Centered = styled.div({ display: "grid", placeContent: "center", justifyItems: "center", gap: 8, flex: 1, minHeight: "100%", boxSizing: "border-box", padding: 20, textAlign: "center", overflowWrap: "anywhere" });

export function Notice({ title, children }: { title: string; children?: ReactNode }): React.JSX.Element {
  return <Centered role="status"><Heading>{title}</Heading>{children && <Muted>{children}</Muted>}</Centered>;
}

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function ErrorNotice({ error, retry }: { error: string; retry(): void }): React.JSX.Element {
  return (
    <Centered role="alert">
      <Heading>Request failed</Heading>
      <Muted>{capitalize(error)}</Muted>
      <Action onClick={retry}>Try again</Action>
    </Centered>
  );
}

/** Shows `error`, or a loading notice, while there is no response. */
export function ResponsePlaceholder({ error, retry }: { error?: string; retry(): void }): React.JSX.Element {
  return error ? <ErrorNotice error={error} retry={retry} /> : <Notice title="Reading the design system…" />;
}

export const formatCount = (count: number, noun: string): string => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
