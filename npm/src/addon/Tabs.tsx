// Storybook 9, 10 and 11 have no common tabs component.
import React, { type KeyboardEvent, type ReactNode } from "react";
import { getMutedColor, styled } from "./theming.ts";

const TabList = styled.div(({ theme }) => ({
  display: "flex",
  flexWrap: "wrap",
  gap: 2,
  button: {
    height: 28,
    padding: "0 10px",
    border: 0,
    borderRadius: theme.input.borderRadius,
    background: "none",
    color: getMutedColor(theme),
    font: "inherit",
    fontSize: theme.typography.size.s1,
    fontWeight: theme.typography.weight.bold,
    cursor: "pointer",
    // One row in a panel of Storybook's default width on the right.
    "@container (max-width: 480px)": { padding: "0 5px" },
    ":hover": { color: theme.color.defaultText },
    '&[aria-selected="true"]': { color: theme.color.defaultText, background: theme.background.hoverable },
  },
}));

interface Props<Name> {
  label: string;
  names: readonly Name[];
  selected: Name;
  onSelect(name: Name): void;
}

export function Tabs<Name extends string>({ label, names, selected, onSelect }: Props<Name>): React.JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    const selectedIndex = names.indexOf(selected);
    const targetIndex = { ArrowRight: selectedIndex + 1, ArrowLeft: selectedIndex - 1, Home: 0, End: -1 }[event.key];
    if (targetIndex === undefined || event.altKey) return;
    const index = (targetIndex + names.length) % names.length;
    event.preventDefault();
    event.stopPropagation();
    onSelect(names[index] as Name);
    (event.currentTarget.children[index] as HTMLElement).focus();
  };
  return (
    <TabList role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {names.map((name) => (
        <button key={name} type="button" role="tab" aria-selected={name === selected} tabIndex={name === selected ? 0 : -1} onClick={() => onSelect(name)}>
          {name}
        </button>
      ))}
    </TabList>
  );
}

const TabPanelContainer = styled.div({ flex: 1, minHeight: 0, flexDirection: "column", ":not([hidden])": { display: "flex" } });

export function TabPanel({ name, hidden, children }: { name: string; hidden?: boolean; children: ReactNode }): React.JSX.Element {
  return <TabPanelContainer role="tabpanel" aria-label={name} hidden={hidden}>{children}</TabPanelContainer>;
}
