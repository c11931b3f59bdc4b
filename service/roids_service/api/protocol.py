"""HTTP/1.1 for clients that offer HTTP/2 without TLS, as Java's does unasked."""

import re

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_OFFER = re.compile(rb"[A-Z]+ \S+ HTTP/1\.1\r\n(?:[^\r\n]+\r\n)*?(?i:upgrade)(?=: *h2c\r\n)")
_LONGEST_HEAD = 2**14


class Http11(HttpToolsProtocol):
    """Uvicorn's parser declines the offer, but then drops the request's body. So hide the offer."""

    def data_received(self, data: bytes) -> None:
        is_between_requests = self.cycle is None or self.cycle.response_complete
        if is_between_requests and (offer := _OFFER.match(data, 0, _LONGEST_HEAD)):
            data = data[: offer.end() - len(b"upgrade")] + b"ignored" + data[offer.end() :]
        super().data_received(data)
