"""Why Pydantic refused a value, as a clause in both languages."""

from pydantic_core import ErrorDetails

from movewise.core.errors import UserError
from movewise.core.messages import Message, Phrase

_WHOLE = Phrase("not_whole", "it should be a whole number", "应为整数")
_NUMBER = Phrase("not_a_number", "it should be a finite number", "应为有限的数")
_BOOLEAN = Phrase("not_true_or_false", "it should be true or false", "应为 true 或 false")
_TOO_LONG = Phrase("too_long", "its length should be at most {max_length}", "长度不能超过 {max_length}")
_OBJECT = Phrase("not_an_object", "it should be a JSON object", "应为 JSON 对象")
# By the `type` of Pydantic's error. The gaps are filled from its `ctx`.
_REASONS = {
    "greater_than": Phrase("not_above", "it should be greater than {gt}", "应大于 {gt}"),
    "greater_than_equal": Phrase(
        "under_least", "it should be greater than or equal to {ge}", "不能小于 {ge}"
    ),
    "less_than": Phrase("not_below", "it should be less than {lt}", "应小于 {lt}"),
    "less_than_equal": Phrase("over_most", "it should be less than or equal to {le}", "不能大于 {le}"),
    "multiple_of": Phrase(
        "not_a_multiple", "it should be a multiple of {multiple_of}", "应为 {multiple_of} 的倍数"
    ),
    "too_short": Phrase("too_short", "its length should be at least {min_length}", "长度至少为 {min_length}"),
    "missing": Phrase("not_given", "it is missing", "必须填写"),
    "extra_forbidden": Phrase("not_expected", "there is no such field", "没有这一项"),
    "string_type": Phrase("not_a_string", "it should be text", "应为文本"),
    "list_type": Phrase("not_an_array", "it should be a list", "应为列表"),
    **dict.fromkeys(("dict_type", "model_attributes_type"), _OBJECT),
    **dict.fromkeys(("too_long", "string_too_long"), _TOO_LONG),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), _WHOLE),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), _NUMBER),
    **dict.fromkeys(("bool_type", "bool_parsing"), _BOOLEAN),
}
_ONE_OF = Phrase("not_a_choice", "it should be {expected}", "只能是 {choices}")
_OTHER = Phrase("not_valid", "{reason}", "这个值无效")


def reason_for(fault: ErrorDetails) -> Message:
    """One of a `ValidationError`'s errors. A validator gives its own by raising `UserError(PHRASE())`."""
    context = fault.get("ctx", {})
    if isinstance(own := context.get("error"), UserError) and own.message:
        return own.message
    if fault["type"] == "literal_error":
        return _ONE_OF(expected=context["expected"], choices=context["expected"].replace(" or ", " 或 "))
    if phrase := _REASONS.get(fault["type"]):
        return phrase(**{key: str(value).removesuffix(".0") for key, value in context.items()})
    return _OTHER(reason=fault["msg"].removeprefix("Value error, ").replace("Input should", "it should"))
