// Offer the browser's own time zone.
const zones = document.querySelector("[name=time_zone]");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones.value === "UTC" && [...zones.options].some((option) => option.value === here)) zones.value = here;
