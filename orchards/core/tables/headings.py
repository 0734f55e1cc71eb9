"""What people call each column."""

import re
import unicodedata

SPELLINGS = {
    "block": "blockname blockid 地块 园区 小区",
    "tree": "treeid treeno treenumber treelabel treename treelocationid label tag section 树号 树编号 果树编号",
    "id": "name no number 编号 名称",  # the label, if there is no `tree`
    "row": "rowid rowno rownumber 行号 行",
    "position": "pos positioninrow column col 株号 株",
    "latitude": "lat y northing 纬度 北纬",
    "longitude": "lon long lng x easting 经度 东经",
    "status": "state condition 状态",
    "cultivar": "variety 品种",
    "camera_count": "fruitseen seen 相机计数",
    "hand_count": "manualcount byhand 人工计数",
    "file": "filename image photo path 文件 文件名",
    "side": "侧",
    "camera": "相机",
    "time": "timestamp datetime takenat 时间",
    "heading": "headingdeg course 航向",
    "fix": "fixtype fixquality",
}
UNITS_AND_MARKS = re.compile(r"\(.*\)|\[.*\]|[\W_]")


def plain(heading: str) -> str:
    return UNITS_AND_MARKS.sub("", unicodedata.normalize("NFKC", heading[:100]).casefold())


COLUMNS = {plain(spelling): column for column, others in SPELLINGS.items() for spelling in (column, *others.split())}


def column_of(heading: str) -> str | None:
    return COLUMNS.get(plain(heading))
