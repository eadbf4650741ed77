// Builds the example with each setup.
import { buildStorybook, SETUPS } from "./storybooks.ts";

for (const setup of SETUPS) buildStorybook(setup);
