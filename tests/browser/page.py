"""Headless Chromium, through Debian's ChromeDriver and Selenium."""
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select


def start_chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1400,1500",
                 f"user-data-dir={profile}", *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path
        browser.get(path.as_uri())

    @staticmethod
    def requests(browser):
        events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith(("data:", "chrome"))]

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.one(selector).text

    def labelled(self, words, within="body"):
        return next(element for element in self.all(f"{within} :is(button, summary, label)") if words in element.text)

    def click(self, words, within="body"):
        self.labelled(words, within).click()

    def tab(self, name):
        self.click(name, "[role=tablist]")

    def click_at(self, selector, x, y):
        """From the element's centre."""
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", self.one(selector))
        ActionChains(self.browser).move_to_element_with_offset(self.one(selector), x, y).click().perform()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def select(self, selector):
        return Select(self.one(selector))

    def focus(self):
        return [[int(self.one(f"#{name}-{axis}").get_property("value")) for axis in "xyz"]
                for name in ("block", "thread")]

    def scheme(self, name):
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                     {"features": [dict(name="prefers-color-scheme", value=name)]})
