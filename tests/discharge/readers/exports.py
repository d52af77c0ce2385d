"""One small signal, as instruments and people write it."""

import numpy as np

VOLTS = np.random.default_rng(0).normal(0, 0.05, 120).round(4)
OTHER = VOLTS[::-1] + 1
INDEX = np.arange(120)
TIMES = (INDEX - 20) * 4e-9


def lines(form, *columns):
    return "".join(form.format(*row) + "\n" for row in zip(*columns, strict=True))


def beside():
    settings = ["Record Length,1.2e+02", "Sample Interval,4e-09", ",", "Source,CH1"]
    return lines("{},,  {:.12f},  {},", settings + [","] * 116, TIMES, VOLTS)


PAIRS = lines("{:.6e},{}", TIMES, VOLTS)
TRIPLES = lines("{:.6e},{},{}", TIMES, VOLTS, OTHER)
VALUES = lines("{}", VOLTS)

# Each holds VOLTS as its first channel, at 250 MS/s.
EXPORTS = {
    "tektronix": "Model,MSO64\nLabel,\nSample Interval,4.0e-09\nRecord Length,120\n\nTIME,CH1\n"
    + PAIRS,
    "tektronix, two tables": "Model,MSO58\nChannel,CH1,,Channel,CH2\n\nTIME,CH1,,TIME,CH2\n"
    + lines("{0:.6e},{1},,{0:.6e},{2}", TIMES, VOLTS, OTHER),
    "tektronix, settings beside": beside(),
    "keysight": "x-axis,1,2\nsecond,Volt,Volt\n-84.0E-09,,\n" + TRIPLES + "+400.0E-09,,\n",
    "keysight, values only": "Revision:,0\nPoints:,120\nXInc:,4E-09\nXOrg:,-8E-08\nData:,\n"
    + lines(",{}", VOLTS),
    "lecroy": "LECROYWR,1,Waveform\nSegments,1,SegmentSize,120\n"
    "Segment,TrigTime,TimeSinceSegment1\n#1,26-Mar-2026 14:34:31,0   \nTime,Ampl\n" + PAIRS,
    "lecroy, spaces": "LECROYWR 1 Waveform\nSegments 1 SegmentSize 120\nTime Ampl\n"
    + PAIRS.replace(",", " "),
    "rigol": "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-8e-08,4.0e-09\n"
    + lines("{},{},{},", INDEX + 22, VOLTS, OTHER),
    "rigol, no first name": ",CH2,CH4\n" + TRIPLES,
    "rigol, no time": "CH1(V),CH2(V),t0 = -8e-08s, tInc = 4e-09,\n"
    + lines("{},{},,", VOLTS, OTHER),
    "rigol, quoted": '"X","CH 1 (V)"\n' + lines('"{:.6e}","{}"', TIMES, VOLTS),
    "picoscope": "Time,Channel A\n(µs),(mV)\n\n" + lines("{:.8f},{:.4f}", TIMES * 1e6, VOLTS * 1e3),
    "picoscope, German": "Zeit;Kanal A\n(ns);(V)\n\n"
    + lines("{:.1f};{}", TIMES * 1e9, VOLTS).replace(".", ","),
    "picoscope, tabs": "Time\tChannel A\n(ms)\t(V)\n"
    + lines("{:.9f}\t{}", TIMES * 1e3, VOLTS).replace(".", ","),
    "siglent": "Record Length,Analog:120\nSample Interval,CH1:4.0E-09\nSource,CH1\nSecond,Value\n"
    + PAIRS,
    "no header": PAIRS,
    "aligned": "# time (ns)   signal (mV)\n" + lines("{:8.0f} {:10.2f}", TIMES * 1e9, VOLTS * 1e3),
    "a rate above values": "Sample Rate: 250 MS/s\n" + VALUES,
    "a rate with its unit apart": "Sampling rate,250,MHz\nCH1\n" + VALUES,
    "an index from pandas": ",time_ns,u\n" + lines("{},{:.0f},{}", INDEX, TIMES * 1e9, VOLTS),
    "time last": "u,t\n" + lines("{},{:.6e}", VOLTS, TIMES),
    "Chinese": "局放试验\n采样率(MHz)，250\n序号,电压（mV）\n"
    + lines("{},{:.2f}", INDEX, VOLTS * 1e3),
    "a footer": "time,u\n" + PAIRS + "\nEnd of data\n",
    "quoted decimal commas": "time,u\n" + lines('"{:.6e}";"{}"', TIMES, VOLTS)
    .replace(".", ",").replace(";", ","),
}  # fmt: skip

# These need --rate.
RATELESS = {
    "values": VALUES,
    "named values": "signal\n" + VALUES,
    "decimal commas": VALUES.replace(".", ","),
    "one row": ",".join(map(str, VOLTS)),
    "a counter": "Id,CH1\n" + lines("{},{}", INDEX + 1, VOLTS),
    "a counter called time": "time,CH1\n" + lines("{},{}", INDEX, VOLTS),
    "clock times": "stamp,u\n" + lines("12:00:{:06.3f},{}", INDEX / 1000, VOLTS),
    "two channels": lines("{},{}", VOLTS, OTHER),
}
