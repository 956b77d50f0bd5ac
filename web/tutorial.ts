// Makes the playground's tutorial from the manual's. Each command there becomes a button that opens the files so far.

import { Marked, type Tokens } from "marked";

export interface Tutorial {
  html: string;
  /** The rule file that each button opens, with the command's level in it. */
  steps: { name: string; text: string }[];
}

const INTRODUCTION = "<p>There is nothing to install or save here. Each <b>Try it</b> opens the puzzle as it stands at that point, to play and to change.</p>";

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

export function tutorial(markdown: string): Tutorial {
  const [files, steps] = [new Map<string, string>(), [] as Tutorial["steps"]];
  const code = ({ lang = "", text }: Tokens.Code): string => {
    const [, how, name] = /(title|append)="(.*)"/.exec(lang) ?? [];
    const block = `<pre tabindex="0">${escaped(text)}</pre>`;
    if (name) files.set(name, `${how === "append" ? `${files.get(name)}\n` : ""}${text}\n`);
    const [, rules, level] = /^\$ carom \w+ (\S+\.carom)(?: (\S+\.txt))?/.exec(text) ?? [];
    if (lang !== "console" || !rules) return block;
    const declaration = level ? `\nlevel "${level.replace(".txt", "")}" """\n${files.get(level)}"""\n` : "";
    steps.push({ name: rules, text: files.get(rules) + declaration });
    return `<p><button type="button" class="main">Try it</button></p><details><summary>On the command line</summary>${block}</details>`;
  };
  const marked = new Marked({
    renderer: {
      code,
      heading: ({ depth, text }) => `<h${depth + 1}>${escaped(text)}</h${depth + 1}>${depth === 1 ? INTRODUCTION : ""}`,
      // The other pages of the manual are not part of the site.
      link: ({ text }) => escaped(text),
    },
  });
  return { html: marked.parse(markdown.replace(/ Install carom[^\n]*/, ""), { async: false }), steps };
}
