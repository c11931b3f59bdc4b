// Takes a page away once its sign-in has ended: in another tab, or before Back brought it back.
// Each page notes the sign-in that it was served to, and the pages of any other then leave.
{
  const { id, root } = document.currentScript.dataset;
  const [latest, ended] = ["latest", "ended"].map((name) => `roids${root}: ${name} sign-in`);
  const before = localStorage.getItem(latest);
  // A slow reply, such as a report, can arrive after the sign-out.
  if (before !== id && localStorage.getItem(ended) !== id) {
    if (before) localStorage.setItem(ended, before);
    localStorage.setItem(latest, id);
  }

  // A tab keeps its forms' entries and files, which the next user must not find.
  const owner = `roids${root}: owner`;
  if (sessionStorage.getItem(owner) !== id) {
    for (const key of Object.keys(sessionStorage))
      if (/^(entries|file) /.test(key)) sessionStorage.removeItem(key);
    sessionStorage.setItem(owner, id);
  }

  const leaveIfEnded = () => {
    if ((localStorage.getItem(latest) ?? id) === id) return;
    const next = location.pathname.slice(root.length) + location.search;
    window.stop();
    document.documentElement.replaceChildren();
    location.replace(`${root}/ui/sign-in?${new URLSearchParams({ next })}`);
  };
  if (location.pathname !== `${root}/ui/sign-in`) {
    leaveIfEnded();
    for (const event of ["storage", "pageshow", "visibilitychange"])
      addEventListener(event, leaveIfEnded);
  }
}
