// The fixed parts of the report's page.
#pragma once

#include <string_view>

namespace seatbelt {

inline constexpr std::string_view kReportStart = R"html(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>seatbelt report</title>
<style>
:root { color-scheme: light dark; --page: #fbfbfa; --text: #1d2126; --faint: #5b636d; --line: #d9dce0;
        --pass: #7d93ab; --ask: #9a6400; --deny: #c22f2f; }
@media (prefers-color-scheme: dark) {
  :root { --page: #15181c; --text: #e4e7ea; --faint: #9aa3ad; --line: #343a41;
          --pass: #647d99; --ask: #e3a93c; --deny: #f27474; }
}
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem; background: var(--page); color: var(--text);
       font: 15px/1.45 system-ui, sans-serif; }
h1 { margin-bottom: 0; font-size: 1.6rem; }
h2 { margin: 2.2rem 0 .6rem; font-size: 1.15rem; }
small, th, figcaption, .note, .axis { color: var(--faint); font-size: .85rem; font-weight: normal; }
.pass { color: var(--pass); } .ask { color: var(--ask); } .deny { color: var(--deny); }
i.ask { color: #e3a93c; }
.totals { display: flex; flex-wrap: wrap; gap: .8rem 3rem; margin: 1.4rem 0; }
.totals b { display: block; font-size: 1.7rem; }
figure { margin: 0 0 1.2rem; }
.chart { display: flex; gap: 2px; height: 7rem; margin-top: .3rem; border-block: 1px solid var(--line); }
.chart div { display: flex; flex: 1; flex-direction: column-reverse; }
.chart i { min-height: 2px; background: currentColor; }
.axis { display: flex; justify-content: space-between; }
.bar { display: flex; height: .7rem; margin-top: .35rem; }
.bar i { min-width: 2px; background: currentColor; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .35rem .8rem .35rem 0; border-bottom: 1px solid var(--line); text-align: left;
         vertical-align: top; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.wide { width: 50%; }
code, small, pre { overflow-wrap: anywhere; }
code { font: .85rem ui-monospace, monospace; }
pre { margin: .4rem 0; color: var(--faint); font-size: .8rem; white-space: pre-wrap; }
summary { cursor: pointer; }
time { white-space: nowrap; }
input { box-sizing: border-box; width: 100%; padding: .5rem; border: 1px solid var(--faint);
        border-radius: 4px; background: none; color: inherit; font: inherit; }
@media (max-width: 45rem) {
  #stops thead { display: none; }
  #stops tr:not([hidden]) { display: flex; flex-wrap: wrap; padding: .4rem 0;
                            border-bottom: 1px solid var(--line); }
  #stops td { padding-block: 0; border: 0; }
  #stops .wide { width: 100%; }
}
</style>
</head>
<body>
<h1>seatbelt report</h1>
)html";

inline constexpr std::string_view kReportSearch = R"html(<script>
const search = document.getElementById('search');
const rows = [...document.querySelectorAll('#stops tbody tr')];
const texts = rows.map(row => row.textContent.toLowerCase());
search.addEventListener('input', () => {
  const words = search.value.toLowerCase().split(/\s+/);
  rows.forEach((row, at) => { row.hidden = !words.every(word => texts[at].includes(word)); });
  document.getElementById('shown').textContent = rows.filter(row => !row.hidden).length;
});
</script>
)html";

inline constexpr std::string_view kReportEnd = "</body>\n</html>\n";

}  // namespace seatbelt
