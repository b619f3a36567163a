"""Whether residents do what they are asked, and nothing on a mere remark."""
