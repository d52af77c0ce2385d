"""The built-in busbar schemes. Their labels are part of the interface."""

from gridsift.common.messages import Text

UNKNOWN = "unknown"

SCHEMES = {
    "single_bus": Text("single bus", "单母线"),
    "single_bus_sect": Text("sectionalised single bus", "单母线分段"),
    "single_bus_sect_disconnector": Text("single bus, disconnector sections", "单母线刀闸分段"),
    "separate_single_buses": Text("separate single buses", "单元制单母线"),
    "single_bus_bypass": Text("single bus with bypass", "单母线带旁路"),
    "single_bus_sect_bypass": Text("sectionalised single bus with bypass", "单母线分段带旁路"),
    "double_bus": Text("double bus", "双母线"),
    "double_bus_single_sect": Text("double bus, one sectionalised", "双母线单分段"),
    "double_bus_double_sect": Text("double bus, both sectionalised", "双母线双分段"),
    "double_bus_multi_sect": Text("double bus in three or more sections", "双母线多分段"),
    "double_bus_bypass": Text("double bus with bypass", "双母线带旁路"),
    "double_bus_single_sect_bypass": Text(
        "double bus, one sectionalised, with bypass", "双母线单分段带旁路"
    ),
    "triple_bus_or_more": Text("three or more busbars", "三母线"),
    "breaker_and_half": Text("breaker and a half", "一个半断路器"),
    "four_thirds": Text("four breakers for three feeders", "4/3断路器"),
    "double_breaker": Text("double breaker", "双母线双断路器"),
    "ring": Text("ring", "角形"),
    "inner_bridge": Text("inner bridge", "内桥"),
    "outer_bridge": Text("outer bridge", "外桥"),
    "extended_bridge": Text("extended bridge", "扩大桥"),
    "line_transformer_unit": Text("line-transformer unit", "线变组"),
    "unit_no_busbar": Text("unit without a busbar", "单元接线"),
}


def scheme_name(label: str) -> Text:
    """What to call a scheme. A user's own is called by its label."""
    if label == UNKNOWN:
        return Text(UNKNOWN, "未知")
    return SCHEMES.get(label) or Text(label, label)
