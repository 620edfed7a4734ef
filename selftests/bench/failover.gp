# SPDX-License-Identifier: GPL-2.0
set terminal svg size 900,560 font "sans,11" background "white"
set output "failover.svg"
set multiplot layout 4,2 title "Frames delivered to the CE, in percent of those sent"
set yrange [0:210]
set ytics 100
set grid ytics
unset key
names = "'bond and bridge' 'backup\\_port, miimon 100' 'backup\\_port, miimon 1' 'mclag'"
do for [block = 0:7] {
	set title word(names, block / 2 + 1) . (block % 2 ? ": cable back" : ": cable pulled")
	set xrange [0:(block % 2 ? 5 : 2)]
	set xlabel (block > 5 ? "seconds" : "")
	plot "failover.dat" using 2:($1 == block ? $3 : NaN) with steps linewidth 2 \
		linecolor rgb (block > 5 ? "#1b7837" : "#b2182b")
}
