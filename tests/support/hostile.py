"""Made-up markup that tries to run, load or restyle. Its scripts would only set `window.ran`."""

import base64
import io

from nbformat.v4 import new_output
from PIL import Image

RUN = "window.ran=1"


def png(width=30):
    Image.new("RGBA", (width, 20)).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


SVG = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="{RUN}"><script>{RUN}</script></svg>'
HTML = [
    f"<script>{RUN}</script>",
    f'<img src="x" onerror="{RUN}">',
    f"<img src=x.png alt='a>' onerror={RUN}>",
    f'<img alt="<code>" src="x.png"> $\\href{{javascript:{RUN}}}{{x}}$ <img alt="</code>" src="x.png">',
    SVG,
    f'<iframe srcdoc="<script>parent.{RUN}</script>"></iframe>',
    f'<details open ontoggle="{RUN}">x</details>',
    f'<a href=" jav&#97;script:{RUN}">x</a>',
    f'<a href="data:text/html,<script>{RUN}</script>">x</a>',
    '<a href="page.html">x</a> <a href="plot.svg">x</a> <a href="page.html#.png">x</a> <a href="/elsewhere">x</a>',
    '<img src="/elsewhere"> <img src="../../elsewhere.png"> <img src="files//elsewhere.png">',
    f'<math><mtext><table><mglyph><style><img src=x onerror="{RUN}">',
    f'<noscript><p title="</noscript><img src=x onerror={RUN}>">',
    '<style>body { display: none }</style> <link rel="stylesheet" href="/elsewhere"> <base href="/elsewhere/">',
    '<div class="box passed" id="why" style="position: fixed">3 / 3</div> <form><input name="why"></form>',
    "</div></div></div></details>",
    '<div title="',
    "<!-- never closed",
    "<textarea>",
]
MARKDOWN = [
    *HTML,
    f"[x](javascript:{RUN})",
    f"[x][y]\n\n[y]: javascript:{RUN}",
    f"<javascript:{RUN}>",
    "[x](page.html) ![x](/elsewhere)",
    f"$\\href{{javascript:{RUN}}}{{x}}$",
    f"$\\text{{<img src=x onerror={RUN}>}}$ $\\style{{position:fixed}}{{x}}$ $\\class{{box}}{{x}}$",
    "<p>$&#92;href{page.html}{x}$</p>",
    f"`<b>` <img src=x onerror={RUN}> `",
    f"$a <img src=x onerror={RUN}>\n\nb$",
    f'```"><script>{RUN}</script>\nx\n```',
    f'![" onerror="{RUN}](x.png)',
    "![gone](attachment:gone.png)",
    "# why",
]


def outputs():
    bundles = [{"text/html": text} for text in HTML] + [{"text/markdown": text} for text in MARKDOWN]
    bundles += [
        {"application/javascript": RUN},
        {"image/svg+xml": SVG},
        {"text/latex": f"$\\href{{javascript:{RUN}}}{{x}}$ <script>{RUN}</script>"},
        {"image/png": f'" onerror="{RUN}'},
        {"application/vnd.jupyter.widget-view+json": {}},
    ]
    loads = {"filenames": {"image/png": "/elsewhere"}, "image/png": {"width": f"1 onload={RUN}"}}
    return [
        *(new_output("display_data", bundle) for bundle in bundles),
        new_output("display_data", {"image/png": png()}, metadata=loads),
        new_output("display_data", {"text/html": "<b>x</b>"}, metadata={"text/html": {"isolated": True}}),
        new_output("stream", text=HTML[0]),
        new_output("error", ename=HTML[0], evalue=HTML[0], traceback=HTML[:1]),
    ]
