export const fromProvider = ({ theme }) => [theme];
export const getRootElement = ([theme = "white"]) => ({ theme: theme === "white" ? [] : [theme], libraryTheme: "white" });
