"""Messages about new items and about health, through Apprise. It is slow to load, so only sending imports it."""

from feedspiders.notify.checking import Delivery, receiver_problems, send_test, unset_variables
from feedspiders.notify.sending import masked

__all__ = ["Delivery", "masked", "receiver_problems", "send_test", "unset_variables"]
