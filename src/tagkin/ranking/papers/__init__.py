"""The methods of Hsieh and Hsu (2010), and of Budikova, Batko and Zezula (2018)."""
