"""A few frames from across a video, through PyAV, which is the `video` extra."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, BinaryIO

from tagkin.errors import PhotoError, missing_extra
from tagkin.photos.limits import DecodeRequest
from tagkin.photos.picture import Decoded

MAX_FRAME_PIXELS = 160_000_000  # 17K cinema cameras have 141 million

_MOMENTS = (0.5, 0.1, 0.3, 0.7, 0.9)  # as shares of the length; the first stands for the video
_NEAR = 0.1  # of the length: a key frame this near a moment spares decoding up to the moment
_MOST_PACKETS = 600  # decoded for one moment
_BLANK = 12  # levels from the darkest pixel to the brightest, in a fade or a black leader
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}  # degrees anticlockwise, to EXIF's numbers
# FFmpeg also knows playlists, with which a file could make it open other files and addresses.
_ONLY_THIS_FILE = {
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,mxf,asf",
    "protocol_whitelist": "none",
}


def read_video(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    """The middle frame, with as many more as `request.frames` allows. Blank ones are left out."""
    try:
        import av
    except ImportError:
        raise PhotoError(str(missing_extra("video", "a video needs PyAV"))) from None

    try:
        with av.open(
            stream,
            "r",
            container_options=_ONLY_THIS_FILE,
            options={"max_pixels": str(MAX_FRAME_PIXELS)},
            metadata_errors="replace",
        ) as container:
            first, *others = _frames(container, request)
    except av.FFmpegError as error:
        raise PhotoError(f"damaged or truncated: {error.strerror}") from error
    return replace(first, more_frames=tuple(others))


def _frames(container: Any, request: DecodeRequest) -> list[Decoded]:
    track = container.streams.best("video")
    if track is None or track.codec_context is None:
        raise PhotoError("it has no picture that FFmpeg can decode")
    size = track.codec_context.width, track.codec_context.height
    replace(request, max_pixels=min(request.max_pixels, MAX_FRAME_PIXELS)).admit(size)
    request.reserve(40 * size[0] * size[1])  # a decoder keeps up to 16 frames to refer to
    track.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
    length = track.duration or (container.duration or 0) / 1e6 / track.time_base
    shown: dict[int | None, Decoded] = {}
    blank = []
    for moment in _MOMENTS:
        frame = _frame_at(container, track, moment, length)
        decoded = _shrunk(frame, track, request.side)
        darkest, brightest = decoded.pixels.convert("L").getextrema()
        if brightest - darkest < _BLANK:  # type: ignore[operator]
            blank.append(decoded)
        else:
            shown.setdefault(frame.pts, decoded)
        if len(shown) == request.frames:
            break
    return [*shown.values()] or blank[:1]


def _frame_at(container: Any, track: Any, moment: float, length: float) -> Any:
    start = track.start_time or 0
    wanted, near = start + moment * length, _NEAR * length
    frame = None
    # In a stream without an index, a seek may land past the moment's key frame.
    for origin in wanted, wanted - 2 * near, min(start, 0):
        container.seek(int(max(origin, min(start, 0))), stream=track)
        packets = container.demux(track)
        for frame in _decoded(islice(packets, _MOST_PACKETS)):
            if frame.pts is None or frame.pts + (frame.duration or 0) > wanted - near:
                if origin <= start or (frame.pts or 0) <= wanted + near:
                    return frame
                break
        else:
            if frame is not None and next(packets, None) is not None:
                return frame
    # Where only the whole file states a length, that may be the sound's.
    if frame is None or track.duration or len(container.streams) == 1:
        raise PhotoError("damaged or truncated: its frames end before its stated length")
    return frame


def _decoded(packets: Iterator[Any]) -> Iterator[Any]:
    import av

    for packet in packets:
        with suppress(av.InvalidDataError):  # as are those between a seek and its key frame
            yield from packet.decode()


def _shrunk(frame: Any, track: Any, side: int) -> Decoded:
    """In square pixels, and at twice `side` at most, so that several take little memory."""
    width = frame.width * min(max(float(track.sample_aspect_ratio or 1), 0.25), 4)
    scale = min(2 * side / min(width, frame.height), 1)
    size = {"width": round(width * scale) or 1, "height": round(frame.height * scale) or 1}
    image = frame.to_image(**size, interpolation="AREA")
    return Decoded(image, _ORIENTATIONS.get(frame.rotation % 360, 1))
