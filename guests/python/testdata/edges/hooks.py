"""A front end other than hints."""

from wasmudf.guest import Field, export
from wasmudf.guest._codecs import codec
from wasmudf.guest._declaration import Declaration, argument
from wasmudf.guest._loops import by_row


class Record(tuple):
    def __repr__(self):
        return f"Record{tuple(self)}"


def formed(field):
    children = tuple(map(formed, field.children))
    return field._with(children=children)._formed(cls=Record if children else int)


class Shower:
    def __wasmudf_export__(self, name, options):
        result = codec(Field("", "u"), "result")
        args = [argument(Field("v", "*"))]

        def bind(request):
            return by_row(
                lambda v: f"{name} {options} {request.session_zone} {v}", request.passed(args, formed), result
            )

        return Declaration("scalar", bind, self, args=args, result=result.field)


found = Shower()
given = export(Shower(), returns="text")
_private = Shower()
