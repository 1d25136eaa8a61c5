"""Videos made on the spot."""

import av


def video(path, pictures, codec="mpeg4", seconds=1, rotation=0, tags=(), **options):
    """Each picture for `seconds`, at 10 frames a second."""
    with av.open(str(path), "w", options=options) as container:
        container.metadata.update(tags)
        track = container.add_stream(codec, 25 if "mpeg2" in codec else 10)
        track.width, track.height = pictures[0].size
        track.bit_rate = 2_000_000
        if rotation:
            track.set_display_rotation(rotation)
        for picture in pictures:
            for _ in range(round(10 * seconds)):
                container.mux(track.encode(av.VideoFrame.from_image(picture)))
        container.mux(track.encode())
    return path
