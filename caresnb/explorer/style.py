"""The explorer's looks. Colours come from JupyterLab's theme, or suit a light and a dark one."""

_RULES = {
    "": "border:1px solid rgba(128,128,128,0.4);border-radius:6px;padding:8px 12px",
    " .widget-html-content": "min-width:0;line-height:1.45",
    " .widget-html:has(> .widget-html-content:empty)": "display:none",
    # The stock arrow is black in every theme.
    " .widget-dropdown > select": "background-image:linear-gradient(45deg,transparent 50%,"
    "currentColor 50%),linear-gradient(135deg,currentColor 50%,transparent 50%);"
    "background-size:5px 5px;background-position:right 12px center,right 7px center",
    " .caresnb-caption": "font-size:11px;opacity:0.8;overflow:hidden;text-overflow:ellipsis;"
    "white-space:nowrap",
    " .caresnb-confidence": "padding-left:6px",
    " .caresnb-confidence .widget-readout": "min-width:70px;font-size:12px",
    " .caresnb-rates": "max-height:250px;overflow:auto;margin-top:8px;flex:none",
    # Some systems hide a scroll bar until it is used, and the rates would seem to end there.
    " .caresnb-rates::-webkit-scrollbar": "width:8px",
    " .caresnb-rates::-webkit-scrollbar-thumb": "background:rgba(128,128,128,0.6)",
    " .caresnb-scale": "display:inline-block;position:relative;width:84px;height:10px;"
    "margin-right:6px;background:rgba(128,128,128,0.2)",
    " .caresnb-range": "position:absolute;top:0;height:10px;background:#56B4E9",
    " .caresnb-point": "position:absolute;top:-2px;height:14px;width:2px;margin-left:-1px;"
    "background:currentColor",
    " .caresnb-list select, .caresnb-explorer .caresnb-list-header": "font-size:12px;"
    "font-family:var(--jp-code-font-family,monospace)",
    " .caresnb-list select": "padding:0;min-width:0;overflow:hidden",
    " .caresnb-list select option": "padding:2px 6px;overflow:hidden;text-overflow:ellipsis",
    " .caresnb-list-header": "white-space:pre;overflow:hidden;padding-left:7px;font-weight:bold",
    " .caresnb-remove": "width:22px;height:20px;line-height:20px;padding:0;margin-right:12px;"
    "flex:none",
    " .widget-tab-contents": "padding:8px",
    " .jupyter-widget-Collapse-header": "padding:4px 8px;color:inherit;font-weight:normal",
    " .jupyter-widget-Collapse-contents": "padding:6px 8px",
}
STYLE = (
    "<style>"
    + "".join(f".caresnb-explorer{where}{{{rule}}}" for where, rule in _RULES.items())
    + "</style>"
)
