from miniworld.language.times import DAY as DAY
