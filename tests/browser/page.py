"""A headless browser, through Selenium: Chromium, or with CUDBG_CORE_BROWSER=firefox, Firefox."""
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service as ChromeDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as GeckoDriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

IS_FIREFOX = os.environ.get("CUDBG_CORE_BROWSER") == "firefox"
WINDOW = 1400, 1500


def start_chromium(profile, is_dark=False):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=%d,%d" % WINDOW,
                 f"user-data-dir={profile}", *["no-sandbox"] * (os.geteuid() == 0),
                 f"blink-settings=preferredColorScheme={int(not is_dark)}"):
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=ChromeDriver(shutil.which("chromedriver")), options=options)


def start_firefox(profile, is_dark=False):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox")
    for flag in ("--headless", "--width=%d" % WINDOW[0], "--height=%d" % WINDOW[1]):
        options.add_argument(flag)
    for name, value in {"ui.systemUsesDarkTheme": int(is_dark), "network.dns.disabled": True, "network.proxy.type": 0,
                        "network.captive-portal-service.enabled": False,
                        "network.connectivity-service.enabled": False}.items():
        options.set_preference(name, value)
    return webdriver.Firefox(service=GeckoDriver(shutil.which("geckodriver"), log_path=f"{profile}/geckodriver.log"),
                             options=options)


start_browser = start_firefox if IS_FIREFOX else start_chromium


def take_logs(browser):
    """The errors and the requests since the last call. Firefox's driver keeps no logs, so the page is asked."""
    if IS_FIREFOX:
        return [], browser.execute_script("return performance.getEntriesByType('resource').map((one) => one.name)")
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    return ([entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"],
            [url for url in urls if not url.startswith(("data:", "chrome"))])


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path
        browser.get(path.as_uri())

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((one) => one.innerText)", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def labelled(self, words, within="body"):
        found = self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].find((one) => one.innerText.includes(arguments[1]))",
            f"{within} :is(a, button, summary, label)", words)
        assert found, (words, self.text(within))
        return found

    def click(self, words, within="body"):
        element = self.labelled(words, within)
        self.centre(element)
        element.click()

    def tab(self, name):
        self.click(name, "[role=tablist]")

    def centre(self, element):
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)

    def click_at(self, selector, x, y):
        """From the element's centre."""
        self.centre(self.one(selector))
        ActionChains(self.browser, duration=0).move_to_element_with_offset(self.one(selector), x, y).click().perform()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def select(self, selector):
        return Select(self.one(selector))

    def focus(self):
        values = self.browser.execute_script(
            "return [...document.querySelectorAll('#selectors [role=group] select')].map((one) => Number(one.value))")
        return [values[:3], values[3:]]

    def is_in_sight(self, selector):
        return self.browser.execute_script(
            "const box = arguments[0].getBoundingClientRect(); return box.height > 0 && box.top >= 0 &&"
            " box.top < innerHeight", self.one(selector))

    def await_that(self, condition):
        WebDriverWait(self.browser, 120, 0.1).until(lambda _: condition())

    def narrow(self, width, height=800):
        """Opens it again in a frame, since a window cannot be made as narrow as a phone."""
        frame = self.path.with_suffix(".frame.html")
        frame.write_text(f'<!DOCTYPE html><link rel="icon" href="data:,"><body style="margin: 0">'
                         f'<iframe src="{self.path.name}" width={width} height={height} style="border: 0"></iframe>')
        self.browser.get(frame.as_uri())
        self.browser.switch_to.frame(0)
