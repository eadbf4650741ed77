import { cva } from "class-variance-authority";
import type { ReactNode } from "react";
import "./Table.css";

const table = cva("hb-table", {
  variants: { density: { comfortable: "hb-table--comfortable", compact: "hb-table--compact" } },
});

export interface Column<Row> {
  /** The field that the column shows. */
  key: keyof Row & string;
  /** Text of the header cell. */
  header: string;
  /** Use `end` for numbers. */
  align?: "start" | "end";
  /** Draws a cell in place of the field's text. */
  render?: (row: Row) => ReactNode;
}

export interface TableProps<Row> {
  /** The columns, from first to last. */
  columns: Column<Row>[];
  /** The records to show. */
  rows: Row[];
  /** Gives each row a stable identity. */
  rowKey: (row: Row) => string;
  /** Says what the table lists. */
  caption?: string;
  /** Height of the rows. */
  density?: "comfortable" | "compact";
}

/** Lists records of one type in rows and columns. */
export function Table<Row>({ columns, rows, rowKey, caption, density = "comfortable" }: TableProps<Row>) {
  return (
    <table className={table({ density })}>
      {caption && <caption>{caption}</caption>}
      <thead>
        <tr>
          {columns.map(({ key, header, align = "start" }) => (
            <th key={key} scope="col" style={{ textAlign: align }}>
              {header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={rowKey(row)}>
            {columns.map(({ key, align, render }) => (
              <td key={key} style={{ textAlign: align }}>
                {render ? render(row) : String(row[key])}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
