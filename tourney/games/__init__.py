"""Chess and shogi: referees, openings and notation."""
