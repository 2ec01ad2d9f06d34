/* The report's frame, style and script, and the escaping of what goes into it. */
#include "export/page.h"

#include "cli/cli.h"

#include <stdarg.h>

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1d2530;--dim:#5b6672;--rule:#d9dee4;--paper:#fff;"
    "--command:#d9730d;--event:#8550c8;--bad:#c62828;--good:#2a7d46}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--dim:#9aa5b1;--rule:#343c47;"
    "--paper:#161a20;--event:#b38cf0;--bad:#ff7b72;--good:#5cc47f}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1120px;margin:0 auto;padding:8px 20px 60px;overflow-wrap:anywhere}\n"
    "h2{border-top:1px solid var(--rule);padding-top:20px;margin-bottom:4px}\n"
    "a{color:inherit}nav a{margin-right:18px}summary{cursor:pointer;margin:10px 0}\n"
    ".dim,small{color:var(--dim)}.bad{color:var(--bad);font-weight:600}.good{color:var(--good)}\n"
    "table{border-collapse:collapse;margin:10px 0;font-variant-numeric:tabular-nums}\n"
    "td,th{padding:3px 20px 3px 0;text-align:left;border-bottom:1px solid var(--rule)}\n"
    ".n{text-align:right;white-space:nowrap}pre{white-space:pre-wrap}\n"
    ".pictures img{max-width:100%;border-radius:4px}\n"
    ".player{display:flex;gap:12px;align-items:center;position:sticky;top:0;padding:8px 0;"
    "background:var(--paper)}.player input{flex:1}.player output{min-width:12em}\n"
    ".player button{min-width:5em}\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(320px,1fr));gap:14px 20px}\n"
    "figure{margin:0}svg{display:block;width:100%}svg.defs{position:absolute;width:0;height:0}\n"
    "svg text{font-size:12px;fill:var(--dim)}.end{text-anchor:end}.middle{text-anchor:middle}\n"
    "svg path{fill:none}.rule{stroke:var(--rule)}\n"
    ".line{stroke:var(--c);stroke-width:1.8;stroke-linejoin:round;stroke-linecap:round}\n"
    ".line.c0:has(~.line){stroke-width:3.6}\n"
    ".level{stroke:var(--c);stroke-dasharray:7 4}.moment{stroke:var(--bad);stroke-dasharray:4 3}\n"
    ".command{stroke:var(--command);color:var(--command)}\n"
    ".event{stroke:var(--event);color:var(--event)}\n"
    ".cursor{stroke:var(--ink);opacity:var(--shown,0);"
    "transform:translateX(calc(var(--at,0)*var(--span)))}\n"
    ".key{margin-right:16px}.key:before{content:'';display:inline-block;width:16px;height:4px;"
    "margin:0 6px 3px 0;background:var(--c)}\n"
    ".c0{--c:#2f74d0}.c1{--c:#d1495b}.c2{--c:#2a9d6f}.c3{--c:#c99700}.c4{--c:#9061d1}"
    ".c5{--c:#17a2b8}.c6{--c:#a0674b}.c7{--c:#7d8793}\n";

static const char script[] =
    "for (const section of document.querySelectorAll('section')) {\n"
    "  const slider = section.querySelector('.player input');\n"
    "  if (!slider) continue;\n"
    "  const pictures = [...section.querySelectorAll('.pictures img')];\n"
    "  const button = section.querySelector('.player button');\n"
    "  const show = () => {\n"
    "    const shown = pictures[slider.value];\n"
    "    for (const picture of pictures) picture.hidden = picture !== shown;\n"
    "    section.querySelector('.player output').textContent = shown.alt;\n"
    "    section.style.setProperty('--at', shown.dataset.at);\n"
    "    section.style.setProperty('--shown', 0.5);\n"
    "  };\n"
    "  let timer = 0;\n"
    "  button.onclick = () => {\n"
    "    timer = timer ? clearInterval(timer) : setInterval(() => {\n"
    "      slider.value = (Number(slider.value) + 1) % pictures.length;\n"
    "      show();\n"
    "    }, 250);\n"
    "    button.textContent = timer ? 'Pause' : 'Play';\n"
    "  };\n"
    "  slider.oninput = show;\n"
    "  show();\n"
    "}\n";

static void write_number(FILE *html, double number, bool counts) {
    if (!isfinite(number)) {
        fputs("&ndash;", html);
    } else if (counts || (fabs(number) < 1e12 && number == floor(number))) {
        fprintf(html, "%.0f", number + 0.0);
    } else {
        fprintf(html, "%.6g", number);
    }
}

void page_write(FILE *html, const char *markup, ...) {
    va_list arguments;
    va_start(arguments, markup);
    for (const char *c = markup; *c != '\0'; c++) {
        if (*c == '$') {
            const char *text = va_arg(arguments, const char *);
            cli_write_markup(html, text != NULL ? text : "");
        } else if (*c == '^' || *c == '~') {
            write_number(html, va_arg(arguments, double), *c == '~');
        } else {
            fputc(*c, html);
        }
    }
    va_end(arguments);
}

void page_write_base64(FILE *html, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) {
            bits = bits << 8 | (at + i < size ? bytes[at + i] : 0U);
        }
        for (size_t i = 0; i < 4; i++) {
            putc_unlocked(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', html);
        }
    }
}

void page_begin(FILE *html, const char *title) {
    page_write(html,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
               "<title>$ &middot; Varve</title>\n",
               title);
    fprintf(html, "<style>\n%s</style>\n</head>\n<body>\n<h1>Varve report</h1>\n", style);
}

void page_end(FILE *html) {
    fprintf(html, "<script>\n%s</script>\n</body>\n</html>\n", script);
}
