// Runs react-docgen-typescript, with one TypeScript program, on the components of the project in the first argument.
import { join } from "node:path";
import { withCompilerOptions } from "react-docgen-typescript";
import ts from "typescript";

const [project] = process.argv.slice(2);
const { options } = ts.parseJsonConfigFileContent(ts.readConfigFile(join(project, "tsconfig.json"), ts.sys.readFile).config, ts.sys, project);
const files = ts.sys.readDirectory(join(project, "src"), [".tsx"], ["**/*.stories.*", "**/*.test.*", "**/*.figma.*"]);
const propFilter = ({ parent }) => !parent?.fileName.includes("@types/react/");
const docs = withCompilerOptions({ ...options, types: [] }, { shouldExtractLiteralValuesFromEnum: true, propFilter }).parse(files);
if (docs.length === 0) process.exit(2);
