from .._driver import absent_class
from .stateful_processor import StatefulProcessor, StatefulProcessorHandle

__all__ = ["StatefulProcessor", "StatefulProcessorHandle"]
__getattr__ = absent_class
