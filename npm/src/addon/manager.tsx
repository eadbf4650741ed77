// The addon's entry point in the Storybook manager.
import React from "react";
import { AddonPanel } from "storybook/internal/components";
import { addons, types } from "storybook/manager-api";
import { ADDON_ID, Panel, PANEL_ID, Title } from "./Panel.tsx";

addons.register(ADDON_ID, () => {
  addons.add(PANEL_ID, {
    type: types.PANEL,
    title: Title,
    match: ({ viewMode }) => viewMode === "story",
    render: ({ active = false }) => <AddonPanel active={active}><Panel /></AddonPanel>,
  });
});
