"""From a vector to ranked keywords: neighbour selection, rankers and feedback."""
