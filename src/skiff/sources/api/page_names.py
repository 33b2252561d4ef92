"""What APIs call the parts of a page.

Names are compared in lower case without punctuation, so `next_page_token` and `NextPageToken` are one.
"""


def plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


MORE = _names("hasmore hasnext hasnextpage hasmorepages hasmoreresults moreresults moreavailable istruncated")
LAST = _names("islast islastpage")
NEXT = _names(
    "nextpage nextpagetoken nextpageurl nextpageuri nextpagelink nextpagecursor nextcursor nexttoken nextlink "
    "nextmarker nextoffset nextrecordsurl odatanextlink continuationtoken nextcontinuationtoken mscontinuation "
    "lastevaluatedkey"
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
ROWS = _names("results data items records rows hits entries values edges nodes")
NOT_ROWS = _names("links errors warnings messages")
# These describe the rows or the request, unless nothing else could be the rows.
ASIDES = NOT_ROWS | _names("meta metadata columns fields headers schema schemas facets filters sort included includes")

IDENTITIES = _names("id uuid orderid ordernumber invoiceid invoicenumber cartid sku slug sha")
LABELS = _names("name title login")  # which a page may have too
MONEY = _names("currency currencycode subtotal tax taxes vat shipping discount")
PRICES = _names("price unitprice amount cost")
QUANTITIES = _names("quantity qty")
