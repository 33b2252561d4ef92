"""What APIs call the parts of a page.

Names are compared as `fold` gives them, so `next_page_token` and `NextPageToken` are one.
"""

from skiff.base.json_types import JsonObject
from skiff.output import unwrapping


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


MORE = _names("hasmore hasnext hasnextpage hasmorepages hasmoreresults moreresults moreavailable istruncated")
LAST = _names("islast islastpage")
NEXT = _names(
    "nextpage nextpagetoken nextpageurl nextpageuri nextpagelink nextpagecursor nextcursor nexttoken nextlink "
    "nextmarker nextoffset nextrecordsurl odatanextlink continuationtoken nextcontinuationtoken mscontinuation "
    "lastevaluatedkey nextpagenumber nextpagemarker nextpagekey nextkey nextstart nextpagestart nextafter "
    "nextstartingafter nextpaginationtoken paginationtoken"
)
TOTALS = _names(
    "totalcount totalresults totalitems totalelements totalrecords totalrows totalentries totalhits totalmatches "
    "totaldocs totalresultcount totalitemcount totalrecordcount totalrowcount recordstotal estimatedtotal "
    "estimatedtotalhits estimatedtotalresults nbhits numfound numbermatched odatacount wptotal paginationtotalcount"
)
PAGE_COUNTS = _names(
    "totalpages totalpagecount pagecount lastpage numpages numberofpages nbpages wptotalpages paginationpagecount"
)
PAGES = _names("page currentpage pagenumber pageno pagenum pageindex paginationpage paginationcurrentpage")
SIZES = _names(
    "limit perpage hitsperpage itemsperpage resultsperpage recordsperpage rowsperpage pagesize maxpagesize maxresults "
    "maxitems maxrecords pagelimit pagelen paginationlimit paginationpagesize top take first"
)
OFFSETS = _names("offset skip start startat startindex pageoffset")
CURSORS = _names(
    "cursor after before from next pagetoken nexttoken nextpagetoken nextcursor startcursor pagecursor pageafter "
    "marker startingafter endingbefore startafter startkey afterid sinceid maxid fromid continue continuationtoken "
    "skiptoken"
)

# These mean other things too, so they count only beside a list and outside a record.
LOOSE_MORE = _names("more truncated incompleteresults")
LOOSE_NEXT = _names("next nexturl nexthref continue continuation cursor after offset")
LOOSE_TOTALS = _names("total count totalsize")
LOOSE_SIZES = _names("size count rows")  # in a request

PAGING = _names("meta metadata pagination paging page pages pageinfo links cursor cursors responsemetadata resultinfo")
WRAPPERS = PAGING | _names("data result results response embedded")
ROWS = unwrapping.ROWS
NOT_ROWS = _names("links errors warnings messages")
# These describe the rows or the request, unless nothing else could be the rows.
ASIDES = NOT_ROWS | _names("meta metadata columns fields headers schema schemas facets filters sort included includes")

# How a request went.
ERRORS = _names("error errors errorcode errormessage errormsg errortype errcode errno err exception fault")
SUCCESSES = _names("ok success succeeded successful")
OUTCOMES = _names("status statuscode code message msg errmsg detail reason")

IDENTITIES = _names("id uuid orderid ordernumber invoiceid invoicenumber cartid sku slug sha")
LABELS = _names("name title login")  # which a page may have too
MONEY = _names("currency currencycode subtotal tax taxes vat shipping discount")
PRICES = _names("price unitprice amount cost")
QUANTITIES = _names("quantity qty")

# These name a page's last row, and so lead on only where it says that there is more.
ENDS = _names("endcursor lastid lastcursor")

# An operation's parameters.
SKIPS = _names("offset skip pageoffset startindex")  # offsets that could not be filters
LAST_IDS = ("startingafter", "afterid", "startafter")
LOOSE_CURSORS = _names("after from next marker")  # which may be filters instead
_FORWARD_CURSORS = (CURSORS - _names("before endingbefore sinceid maxid fromid")) | _names(
    "continuation mscontinuation exclusivestartkey paginationtoken nextmarker pagemarker pagekey nextpage"
)
TAKERS = {"next": ("cursor", "pagetoken"), "lastid": (*LAST_IDS, "after"), "endcursor": ("after", "cursor")}
CONTROLS = PAGES | OFFSETS | SIZES | LOOSE_SIZES | CURSORS | {"beforeid"}
GROUPS = _names("page paging pagination body input params options request")  # objects that may hold them
ONLY_AS_NUMBERS = LOOSE_SIZES | _names("start from top take first")
RANGE_ENDS = _names("end stop to until")  # beside one of these, `start` and `from` are no offsets


def is_cursor(name: str) -> bool:
    """Whether a parameter of this name may take the cursor of a next page."""
    is_backwards = name.startswith(("prev", "before", "end"))
    return name in _FORWARD_CURSORS or (name.endswith(("cursor", "pagetoken")) and not is_backwards)


def asked_by(arguments: JsonObject) -> dict[str, str]:
    """A call's plain arguments as text. Fields of a parameter count too, as `page[size]` would."""
    flat = dict(arguments)
    for outer, value in arguments.items():
        if isinstance(value, dict) and outer.lower() in GROUPS:
            flat |= {f"page{key}" if outer == "page" else key: inner for key, inner in value.items()}
    return {name: str(value) for name, value in flat.items() if isinstance(value, str | int)}
