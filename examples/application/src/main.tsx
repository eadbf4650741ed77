import { createRoot } from "react-dom/client";
import { Members } from "@/pages/Members";
import "./app.css";

createRoot(document.getElementById("root")!).render(<Members names={["Ada", "Grace"]} onRemove={console.log} />);
