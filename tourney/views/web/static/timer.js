// A worker that answers after so many milliseconds. A hidden tab's own timers may wait a minute.

onmessage = ({ data }) => setTimeout(() => postMessage(null), data);
